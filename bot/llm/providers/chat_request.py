"""Writes the body of a request to Chat Completions, in a server's dialect."""

import base64
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.messages import AssistantMessage, Message, SystemMessage, ToolResult, UserMessage
from bot.llm.model import ModelRequest

Json = dict[str, Any]

# For tool calls that another model made. The signature is the one that Google documents for this.
PLACEHOLDERS: Json = {"reasoning_content": " ", "reasoning_details": []}
NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}

PLAIN = Dialect(api="chat")


def request_body(
    request: ModelRequest, endpoint: Endpoint, dialect: Dialect, *, stream: bool
) -> Json:
    """All that is sent, with the entry's `extra_body` on top."""
    body: Json = {
        "model": endpoint.model,
        "messages": chat_messages(request.messages, dialect),
        dialect.cap_name: request.cap,
        "store": False,
        **endpoint.sampling,
    }
    if request.schema and endpoint.json_schema:
        wanted = {"name": "reply", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": wanted}
    if request.tools:
        functions = (
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in request.tools
        )
        body["tools"] = [{"type": "function", "function": each} for each in functions]
        if not request.may_use_tools:
            body["tool_choice"] = "none"
    if stream:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    body = dialect.keep(body) | (request.extra or {})
    return body | (from_json(endpoint.extra_body) if endpoint.extra_body else {})


def chat_messages(messages: Sequence[Message], dialect: Dialect = PLAIN) -> list[Json]:
    """The messages in this API's form."""
    if not dialect.has_system_role:
        messages = [UserMessage(m.text) if isinstance(m, SystemMessage) else m for m in messages]
    if dialect.alternates or not dialect.has_system_role:
        messages = _alternating(messages)
    # Most of a long prompt is plain user messages, and a call for each would double this work.
    return [
        {"role": "user", "content": message.text}
        if type(message) is UserMessage and not message.images
        else _message(message, dialect)
        for message in messages
    ]


def _message(message: Message, dialect: Dialect) -> Json:
    if isinstance(message, UserMessage):
        return {"role": "user", "content": _parts(message)}
    if isinstance(message, AssistantMessage):
        if message.calls:
            return _with_calls(message, dialect)
        return {"role": "assistant", "content": message.text}
    if isinstance(message, ToolResult):
        return {"role": "tool", "tool_call_id": message.call.id, "content": message.text}
    return {"role": "system", "content": message.text}


def _parts(message: UserMessage) -> list[Json]:
    urls = (
        f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
        for image in message.images
    )
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [{"type": "text", "text": message.text}, *images]


def _with_calls(message: AssistantMessage, dialect: Dialect) -> Json:
    state = message.provider_state
    fields: Json = from_json(state.data) if state and state.data else {}
    calls: list[Json] = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for c in message.calls
    ]
    for call, extra in zip(calls, fields.pop("calls", ()), strict=False):
        call |= dialect.keep(extra)
    if "extra_content" in dialect.required:
        calls[0].setdefault("extra_content", NO_SIGNATURE)
    required = {name: value for name, value in PLACEHOLDERS.items() if name in dialect.required}
    return {
        "role": "assistant",
        "content": message.text or None,
        "tool_calls": calls,
        **dialect.keep(required | fields),
    }


def _alternating(messages: Sequence[Message]) -> list[Message]:
    """Joins messages of the same side, and lets the assistant speak after a tool."""
    joined: list[Message] = []
    for message in messages:
        match joined[-1:], message:
            case [UserMessage(text, images)], UserMessage():
                joined[-1] = UserMessage(f"{text}\n\n{message.text}", images + message.images)
            case [AssistantMessage(text)], AssistantMessage(more, calls, state):
                joined[-1] = AssistantMessage(f"{text}\n\n{more}".strip(), calls, state)
            case [ToolResult()], UserMessage():
                joined += [AssistantMessage("OK."), message]
            case _:
                joined.append(message)
    return joined
