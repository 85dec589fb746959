"""A model call's attributes, by OpenTelemetry's GenAI conventions."""

from typing import Any
from urllib.parse import urlsplit

from bot import tracing
from bot.llm.endpoint import Endpoint
from bot.llm.messages import AssistantMessage, Message, SystemMessage, ToolResult
from bot.llm.model import Completion, ModelRequest, Usage

FINISH_REASONS = {"done": "stop", "cap": "length", "filter": "content_filter"}


def of_endpoint(endpoint: Endpoint, api: str = "chat") -> tracing.Attributes:
    """The provider's name says which API is spoken, and the address who serves it."""
    address = urlsplit(endpoint.base_url)
    return {
        "gen_ai.provider.name": "anthropic" if api == "messages" else "openai",
        "gen_ai.request.model": endpoint.model,
        "server.address": address.hostname,
        "server.port": address.port or (443 if address.scheme == "https" else 80),
    }


def of_request(endpoint: Endpoint, request: ModelRequest) -> tracing.Attributes:
    """What is known before the call."""
    return {
        "gen_ai.request.max_tokens": request.cap,
        "gen_ai.request.temperature": endpoint.temperature,
        "gen_ai.input.messages": tracing.text(lambda: [*map(_message, request.messages)]),
    }


def of_usage(usage: Usage | None) -> tracing.Attributes:
    """The server's bill, if it sent one."""
    return {
        "gen_ai.usage.input_tokens": usage.prompt if usage else None,
        "gen_ai.usage.output_tokens": usage.output if usage else None,
    }


def of_completion(completion: Completion) -> tracing.Attributes:
    """The reply. Its reasoning is never recorded."""
    reason = "tool_call" if completion.calls else FINISH_REASONS.get(completion.stop, "error")
    reply = AssistantMessage(completion.text, tuple(completion.calls))
    return {
        **of_usage(completion.usage),
        "gen_ai.response.finish_reasons": [reason],
        "gen_ai.output.messages": tracing.text(
            lambda: [_message(reply) | {"finish_reason": reason}]
        ),
    }


def _message(message: Message) -> dict[str, Any]:
    if isinstance(message, ToolResult):
        result = {"type": "tool_call_response", "id": message.call.id, "response": message.text}
        return {"role": "tool", "parts": [result]}
    parts = [{"type": "text", "content": message.text}] if message.text else []
    if isinstance(message, AssistantMessage):
        calls = ({"id": c.id, "name": c.name, "arguments": c.arguments} for c in message.calls)
        return {"role": "assistant", "parts": [*parts, *({"type": "tool_call"} | c for c in calls)]}
    return {"role": "system" if isinstance(message, SystemMessage) else "user", "parts": parts}
