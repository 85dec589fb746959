"""What Responses and Messages share: both are reached through Pydantic AI's direct layer."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import aiohttp
import httpx2
from pydantic_ai import direct, exceptions, models
from pydantic_ai import messages as ai
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage
from pydantic_core import from_json

from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ENTRY, ModelError, explain
from bot.llm.messages import (
    AssistantMessage,
    Message,
    ProviderState,
    SystemMessage,
    ToolRequest,
    ToolResult,
    UserMessage,
)
from bot.llm.model import Completion, ModelRequest, OnText, Stop, Usage

# Its warnings are for programmers. People hear of a setting that is left out from `Models`.
warnings.filterwarnings("ignore", module=r"pydantic_ai\.|bot\.llm\.providers\.")

STOPS: dict[str | None, Stop] = {"length": "cap", "content_filter": "filter", "error": "error"}


@dataclass(frozen=True, kw_only=True)
class PydanticAiModel:
    """A `Model` on top of one of Pydantic AI's."""

    endpoint: Endpoint
    dialect: Dialect
    model: models.Model
    own_settings: Callable[[ModelRequest], dict[str, Any]]  # those that only this API has

    async def complete(self, request: ModelRequest, on_text: OnText | None) -> Completion:
        try:
            response = await self._send(request, on_text)
        except exceptions.UserError as error:
            # The library knows that the model would refuse this, so it counts as a refusal.
            cause, why = f"The model '{self.endpoint.model}' can't take this call.", str(error)
            raise ModelError(
                "rejected", cause, ENTRY, why, refused=True, status=400, keywords=why.lower()
            ) from None
        except (
            exceptions.AgentRunError,
            httpx2.HTTPError,
            aiohttp.ClientError,
            ValueError,
        ) as error:
            raise explain(error, self.endpoint) from None
        if not (response.finish_reason or (response.provider_details or {}).get("finish_reason")):
            raise explain(httpx2.ReadError("the answer ended early"), self.endpoint)
        return self._completion(response)

    async def _send(self, request: ModelRequest, on_text: OnText | None) -> ai.ModelResponse:
        messages = list(_history(request.messages))
        options: dict[str, Any] = {
            "model_settings": self._settings(request),
            "model_request_parameters": self._parameters(request),
            "instrument": False,
        }
        if not on_text:
            return await direct.model_request(self.model, messages, **options)
        async with direct.model_request_stream(self.model, messages, **options) as stream:
            async for _ in stream:
                on_text(_text(stream.get()))
            return stream.get()

    def _settings(self, request: ModelRequest) -> ModelSettings:
        settings = {"max_tokens": request.cap, **self.own_settings(request)}
        if "prompt_cache" not in self.dialect.left_out:
            settings["cache"] = True
        if request.tools and not request.may_use_tools:
            settings |= self.dialect.keep({"tool_choice": "none"})
        if extra := self.endpoint.extra_body:
            settings["extra_body"] = settings.get("extra_body", {}) | from_json(extra)
        return cast(ModelSettings, settings)

    def _parameters(self, request: ModelRequest) -> models.ModelRequestParameters:
        # A strict schema would have to be rewritten. Arguments are checked when they arrive.
        tools = [
            ToolDefinition(
                name=t.name,
                description=t.description,
                parameters_json_schema=t.schema,
                strict=False,
            )
            for t in request.tools
        ]
        parameters = models.ModelRequestParameters(function_tools=tools)
        takes_schema = self.endpoint.json_schema and "response_format" not in self.dialect.left_out
        if not (request.schema and takes_schema):
            return parameters
        wanted = OutputObjectDefinition(request.schema, name="reply")
        return replace(parameters, output_mode="native", output_object=wanted)

    def _completion(self, response: ai.ModelResponse) -> Completion:
        calls = tuple(
            ToolRequest(call.tool_call_id, call.tool_name, _arguments(call))
            for call in response.tool_calls
        )
        refusal = (response.provider_details or {}).get("refusal")
        declines = self.dialect.api == "responses" and isinstance(refusal, str)
        state_key = self.dialect.state_key(self.endpoint)
        return Completion(
            text=str(refusal) if declines else _text(response),
            calls=calls,
            stop="done" if declines else STOPS.get(response.finish_reason, "done"),
            usage=self._usage(response.usage),
            reasoning=response.thinking or "",
            provider_state=ProviderState(state_key, _stored(response)) if calls else None,
        )

    def _usage(self, usage: RequestUsage) -> Usage | None:
        if not usage.input_tokens:
            return None
        # OpenAI writes to its cache unasked, and a gateway may leave that out of the bill.
        is_told = self.dialect.api == "messages" or "cache_write_tokens" in vars(usage)
        written = usage.cache_write_tokens if is_told else None
        return Usage(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, written)


def _history(messages: Sequence[Message]) -> Iterator[ai.ModelMessage]:
    parts: list[ai.ModelRequestPart] = []
    for message in messages:
        match message:
            case SystemMessage(text):
                parts.append(ai.SystemPromptPart(text))
            case UserMessage(text, images):
                pictures = [ai.BinaryContent(i.data, media_type=i.media_type) for i in images]
                parts.append(ai.UserPromptPart([text, *pictures] if pictures else text))
            case ToolResult(call, text):
                parts.append(ai.ToolReturnPart(call.name, text, call.id))
            case AssistantMessage():
                if parts:
                    yield ai.ModelRequest(parts)
                yield _restored(message)
                parts = []
    if parts:
        yield ai.ModelRequest(parts)


def _stored(response: ai.ModelResponse) -> str:
    """The response without its text and arguments, which the log holds and people may edit."""
    parts: list[ai.ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            part = replace(part, content="")
        elif isinstance(part, ai.ToolCallPart):
            part = replace(part, args=None)
        parts.append(part)
    bare = replace(response, parts=parts, usage=RequestUsage(), provider_url=None)
    return ai.ModelMessagesTypeAdapter.dump_json([bare], exclude_none=True).decode()


def _restored(message: AssistantMessage) -> ai.ModelResponse:
    """The stored parts keep their order and their ids, which providers check."""
    text, calls = message.text, list(message.calls)
    if not (message.provider_state and message.provider_state.data):
        asked = (ai.ToolCallPart(call.name, call.arguments, call.id) for call in calls)
        return ai.ModelResponse([*([ai.TextPart(text)] if text else []), *asked])
    [response] = ai.ModelMessagesTypeAdapter.validate_json(message.provider_state.data)
    assert isinstance(response, ai.ModelResponse)
    parts: list[ai.ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            parts += [replace(part, content=text)] if text else []
            text = ""
        elif not isinstance(part, ai.ToolCallPart):
            parts.append(part)
        elif calls:
            call = calls.pop(0)
            part.tool_name, part.args, part.tool_call_id = call.name, call.arguments, call.id
            parts.append(part)
    return replace(response, parts=parts)


def _text(response: ai.ModelResponse) -> str:
    return response.text or ""


def _arguments(call: ai.ToolCallPart) -> str:
    """As the model wrote them, even if they are not JSON."""
    return call.args if isinstance(call.args, str) else call.args_as_json_str()
