"""Small real calls that show whether a model works, for `greenroom doctor`."""

from dataclasses import replace

from bot.llm.client import Models
from bot.llm.endpoint import PLAIN_REPLY_TOKENS, Endpoint
from bot.llm.failures import NO_TOOLS_CURE, WAIT, ModelError
from bot.llm.messages import AssistantMessage, Message, SystemMessage, ToolResult, UserMessage
from bot.llm.meter import Meter, metered
from bot.llm.model import Completion, ModelRequest, ToolDefinition, Usage
from bot.llm.tokens import TokenCounter

GREETING_TOKENS = 16
SERVER_TEMPLATE_TOKENS = 60  # what a server may put around a prompt this short

TOOL = ToolDefinition(
    "read_status", "Reads the service's status.", {"type": "object", "properties": {}}
)
QUESTION: tuple[Message, ...] = (
    SystemMessage("You check on a service with your tools. Be brief."),
    UserMessage("Call read_status, and then tell me the status."),
)


class Probe:
    """Each check raises `ModelError`, with the cure, if the model does not pass it."""

    def __init__(self, models: Models, endpoint: Endpoint, meter: Meter) -> None:
        self.warnings: list[str] = []
        self._models, self._endpoint, self._meter = models, endpoint, meter

    async def greet(self) -> None:
        """Checks that the model answers at all."""
        await self._call(ModelRequest(messages=[UserMessage("Say OK.")], cap=GREETING_TOKENS))

    async def use_a_tool(self) -> None:
        """Checks that the model calls a tool, and that it takes the result back."""
        cap = min(PLAIN_REPLY_TOKENS, self._endpoint.reply_tokens)
        request = ModelRequest(messages=QUESTION, cap=cap, tools=[TOOL])
        reply = await self._call(request)
        if reply.stop == "cap" and not reply.calls and cap < self._endpoint.reply_tokens:
            request = replace(request, cap=self._endpoint.reply_tokens)
            reply = await self._call(request)
        model = f"The model '{self._endpoint.model}'"
        if reply.stop == "cap" and not reply.calls:
            cure = "Raise its 'reply_tokens', or lower its 'reasoning_effort', in greenroom.yaml."
            raise ModelError(
                "bad_reply", f"{model} used up its reply before it called a tool.", cure
            )
        if not reply.calls:
            raise ModelError(
                "bad_reply", f"{model} did not call its tool.", NO_TOOLS_CURE, reply.text
            )
        calls = tuple(
            replace(call, id=call.id or f"call_{number}", arguments="{}")
            for number, call in enumerate(reply.calls)
        )
        asked = AssistantMessage(reply.text, calls, reply.provider_state)
        results = (ToolResult(call, "The service is healthy.") for call in calls)
        await self._call(replace(request, messages=[*QUESTION, asked, *results]))

    async def _call(self, request: ModelRequest) -> Completion:
        async def attempt() -> tuple[Completion, Usage | None, str]:
            completion = await self._models.complete(endpoint, request)
            return completion, completion.usage, completion.visible + completion.reasoning

        endpoint = await self._models.ready(self._endpoint)
        prompt = TokenCounter().prompt(request.messages, request.tools) + SERVER_TEMPLATE_TOKENS
        completion = await metered(
            attempt, meter=self._meter, endpoint=endpoint, prompt=prompt, cap=request.cap
        )
        self.warnings += completion.warnings
        if failure := completion.failure(endpoint.model):
            raise ModelError("bad_reply", failure, WAIT)
        return completion
