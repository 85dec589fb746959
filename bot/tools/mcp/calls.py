"""Calls on one MCP server: what came of each, and the questions that the server asks meanwhile."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

import mcp_types as types
from mcp import Client, MCPError

from bot.meeting import events as e
from bot.meeting.values import Elicitation
from bot.tools.mcp import resources, transports
from bot.tools.mcp.content import result_of
from bot.tools.tool import Dialog, Result, failure

# With these the server says that it did not run the tool.
BAD_ARGUMENTS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
UNSUPPORTED = (types.MISSING_REQUIRED_CLIENT_CAPABILITY, types.URL_ELICITATION_REQUIRED)
NOT_SUPPORTED = "It needs something that Greenroom does not give, such as a visit to a web page"
NOT_ASKED = "[The server asked a question that could not be put to a person, and got no answer.]"
AGAIN_SECONDS = 0.25  # before a server that has only asked to be called again is called again


@dataclass(eq=False)
class _Call:
    dialog: Dialog | None
    limit: asyncio.Timeout
    is_asking: bool = False
    note: str = ""


class Calls:
    """Makes the calls. One that fails is an error only if it is known not to have run."""

    def __init__(self, server: str, seconds: float) -> None:
        self.in_flight: list[_Call] = []
        self._server, self._seconds = server, seconds

    async def tool(
        self, client: Client, name: str, arguments: dict[str, Any], dialog: Dialog | None = None
    ) -> Result:
        """Calls a tool, or goes on with a call whose questions have been answered."""
        answered = dialog.answered if dialog else ()
        token = answered[0].wanted.question.token if answered else None
        answers: types.InputResponses | None = {
            each.wanted.question.key: _answer(each.given) for each in answered
        } or None

        async def send() -> types.CallToolResult | Result:
            nonlocal token, answers
            while True:
                reply = await client.session.call_tool(
                    name,
                    arguments,
                    input_responses=answers,
                    request_state=token,
                    allow_input_required=True,
                )
                if isinstance(reply, types.CallToolResult):
                    return reply
                if reply.input_requests:
                    return self._questions(reply, dialog)
                token, answers = reply.request_state, None
                await asyncio.sleep(AGAIN_SECONDS)

        return await self._made(send, dialog)

    async def resource(self, client: Client, arguments: dict[str, Any]) -> Result:
        """Reads or lists resources."""
        return await self._made(lambda: resources.read(client, arguments), None)

    async def elicit(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        """Answers a server of before 2026, which asks while it keeps the call open.

        It does not say for which call it asks. In any doubt nobody is asked, or the question
        might be shown in another channel.
        """
        calls = [each for each in self.in_flight if not each.is_asking]
        if len(calls) != 1 or not calls[0].dialog or params.mode != "form":
            for each in calls:
                each.note = NOT_ASKED
            return _answer(None)
        call, ask = calls[0], calls[0].dialog.ask
        call.is_asking = True
        call.limit.reschedule(None)  # a person's time is not the server's
        try:
            return _answer(await ask(_question("", params, None)))
        finally:
            call.is_asking = False
            if call in self.in_flight:
                call.limit.reschedule(asyncio.get_running_loop().time() + self._seconds)

    async def _made(
        self, send: Callable[[], Awaitable[types.CallToolResult | Result]], dialog: Dialog | None
    ) -> Result:
        statuses = transports.watch_statuses()
        self.in_flight.append(call := _Call(dialog, asyncio.timeout(self._seconds)))
        try:
            async with call.limit:
                reply = await send()
        except Exception as error:
            return self._failure(error, statuses)
        finally:
            self.in_flight.remove(call)
        if isinstance(reply, Result):
            return reply
        result = await result_of(reply.content, reply.structured_content)
        result = replace(result, text=f"{result.text}\n{call.note}") if call.note else result
        return replace(result, outcome="error", code="tool_error") if reply.is_error else result

    def _questions(self, reply: types.InputRequiredResult, dialog: Dialog | None) -> Result:
        questions = []
        for key, request in (reply.input_requests or {}).items():
            if not isinstance(request.params, types.ElicitRequestFormParams):
                return failure("unsupported", f"The call was not completed. {NOT_SUPPORTED}.")
            questions.append(_question(key, request.params, reply.request_state))
        if not dialog:
            why = f"The server asks, and only a meeting can answer: {questions[0].message}"
            return failure("unsupported", why)
        return Result("ok", "", questions=tuple(questions))

    def _failure(self, error: Exception, statuses: list[int]) -> Result:
        server = f"The server '{self._server}'"
        if cause := transports.refusal(self._server, error, statuses):
            return failure("not_allowed", f"{server} ran nothing: {cause}.")
        if isinstance(error, TimeoutError):
            return Result("unknown", f"No answer came in {self._seconds:g} s.", "timeout")
        if isinstance(error, MCPError) and error.code in BAD_ARGUMENTS:
            return failure("bad_arguments", str(error))
        if isinstance(error, MCPError) and error.code in UNSUPPORTED:
            return failure("unsupported", f"{server} ran nothing. {NOT_SUPPORTED}: {error}")
        return Result(
            "unknown", f"{server} broke off: {transports.cause_of(error)}.", "unreachable"
        )


def _question(key: str, params: types.ElicitRequestFormParams, token: str | None) -> Elicitation:
    return Elicitation(key, params.message, json.dumps(params.requested_schema), token)


def _answer(given: e.InputGiven | None) -> types.ElicitResult:
    content = json.loads(given.content) if given and given.action == "accept" else None
    return types.ElicitResult(action=given.action if given else "cancel", content=content)
