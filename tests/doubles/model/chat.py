"""Chat Completions."""

import json
import re
from itertools import pairwise

from tests.doubles.model.script import THOUGHT, Refuse, pieces

PATH = "chat/completions"
KNOWN_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}


def read(body):
    """The messages, the names of the tools, and the cap."""
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    return body["messages"], tools, body.get("max_tokens") or body["max_completion_tokens"]


def is_cached(body, dialect):
    return "messages" not in dialect.apis  # Claude's cache has to be asked for


def refusals(request, dialect, signed):
    """`signed` maps each signature that this server gave out to the request that it answered."""
    messages = request.messages
    roles = list(pairwise(message["role"] for message in messages))
    calls = [call for message in messages for call in message.get("tool_calls", [])]
    if dialect.elsewhere:
        yield Refuse(*dialect.elsewhere)
    if dialect.tools_elsewhere and request.tools:
        yield Refuse(400, "With reasoning, function tools need /v1/responses.")
    if "max_tokens" in dialect.refuses and "max_tokens" in request.body:
        yield Refuse(400, "Use 'max_completion_tokens' in place of 'max_tokens'.")
    if dialect.alternation_status and ("user", "user") in roles:
        yield Refuse(dialect.alternation_status, "Conversation roles must alternate.")
    if dialect.is_strict:
        for name in {name for message in messages for name in message} - KNOWN_FIELDS:
            yield Refuse(422, f"extra_forbidden: {name}")
        if ("tool", "user") in roles:
            yield Refuse(400, "Unexpected role 'user' after role 'tool'")
    if dialect.call_ids == "nine" and not all(re.fullmatch(r"[^\W_]{9}", c["id"]) for c in calls):
        yield Refuse(400, "The id of a tool call has nine letters and digits.")
    if not set(re.findall(r"signed-\w+", json.dumps(messages))) <= signed.keys():
        yield Refuse(400, "That signature is not ours.")
    last_heard = max(n for n, message in enumerate(messages) if message["role"] == "user")
    for message in messages[last_heard:] if dialect.wants_reasoning_back else ():
        field = {"signature": "thought_signature", "details": "reasoning_details"}.get(
            dialect.reasoning_in, "reasoning_content"
        )
        if message.get("tool_calls") and f'"{field}"' not in json.dumps(message):
            yield Refuse(400, f"A tool call is missing its {field}.")


def error(refusal, dialect):
    fields = {"message": refusal.message, "code": refusal.code, "type": "error"}
    return {
        "object": {"error": fields},
        "list": [{"error": fields | {"code": refusal.status}}],
        "flat": {"object": "error", **fields},
        "wrapped": {
            "error": {
                "message": "Provider returned error",
                "metadata": {"raw": json.dumps({"error": fields})},
            }
        },
    }[dialect.error_form]


def whole(reply, dialect, with_usage):
    choice = {"index": 0, "message": _message(reply, dialect), "finish_reason": reply.finish}
    return {"choices": [choice], **_bill(reply, dialect, with_usage)}


def events(reply, dialect, with_usage):
    """The last two end the stream."""
    message = _message(reply, dialect)
    content, calls = message.pop("content") or "", message.pop("tool_calls") or []
    parts = pieces(content) if isinstance(content, str) else [[part] for part in content]
    deltas = [message, *({"content": part} for part in parts)]
    for index, call in enumerate(calls):
        if dialect.one_index:
            deltas.append({"tool_calls": [call | {"index": 0}]})
            continue
        function = call["function"]
        first = call | {"function": function | {"arguments": ""}}
        rest = ({"function": {"arguments": part}} for part in pieces(function["arguments"]))
        deltas += [{"tool_calls": [piece | {"index": index}]} for piece in (first, *rest)]
    return [
        *([{"choices": []}] if dialect.opens_without_choices else []),
        *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish}]},
        {"choices": [], **_bill(reply, dialect, with_usage)},
    ]


def _message(reply, dialect):
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}
        for id_, name, arguments in reply.calls
    ]
    message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
    match reply.signature and dialect.reasoning_in:
        case "reasoning_content" | "reasoning":
            message[dialect.reasoning_in] = f"{THOUGHT} {reply.signature}"
        case "details":
            block = {"type": "reasoning.text", "text": THOUGHT, "signature": reply.signature}
            message |= {"reasoning": THOUGHT, "reasoning_details": [block]}
        case "signature" if calls:
            calls[0]["extra_content"] = {"google": {"thought_signature": reply.signature}}
        case "parts":
            thinking = {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}
            message["content"] = [thinking, {"type": "text", "text": reply.text}]
        case "tags":
            message["content"] = f"<think>\n{THOUGHT}\n</think>\n\n{reply.text}"
    return message


def _bill(reply, dialect, with_usage):
    output = reply.said + reply.thought
    usage = {"prompt_tokens": reply.prompt, "completion_tokens": output}
    usage |= {
        "details": {"prompt_tokens_details": {"cached_tokens": reply.cached}},
        "total": {"completion_tokens": reply.said, "total_tokens": reply.prompt + output},
        "hits": {"prompt_cache_hit_tokens": reply.cached},
        "cost": {"cost": reply.dollars},
    }[dialect.usage_form]
    upstream = {"provider": "Upstream"} if dialect.usage_form == "cost" else {}
    return {"usage": usage if with_usage else None, **upstream}
