"""Anthropic's Messages API."""

import json

from tests.doubles.model.script import THOUGHT, Refuse, pieces, text_of

PATH = "messages"
STOPS = {"length": "max_tokens", "tool_calls": "tool_use", "content_filter": "refusal"}


def read(body):
    """The messages, the names of the tools, and the cap."""
    messages = [{"role": "system", "content": text_of(body.get("system"))}]
    for role, block in _blocks(body):
        match block:
            case {"type": "text", "text": text}:
                messages.append({"role": role, "content": text})
            case {"type": "tool_use", "id": id_, "name": name, "input": arguments}:
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                call = {"id": id_, "function": {"name": name, "arguments": json.dumps(arguments)}}
                messages[-1].setdefault("tool_calls", []).append(call)
            case {"type": "tool_result", "tool_use_id": id_, "content": content}:
                messages.append({"role": "tool", "tool_call_id": id_, "content": text_of(content)})
    return messages, [tool["name"] for tool in body.get("tools", [])], body["max_tokens"]


def is_cached(body, dialect):
    return '"cache_control"' in json.dumps(body)


def refusals(request, dialect, signed):
    for _, block in _blocks(request.body):
        if block["type"] == "text" and not block["text"].strip():
            yield Refuse(400, "Text content blocks must not be empty.")
        if block["type"] == "thinking" and block.get("signature") not in signed:
            yield Refuse(400, "Invalid `signature` in `thinking` block.")
    binding = request.body.get("thinking", {}).get("block_binding", {})
    drops_stale = binding.get("prefix_mismatch_behavior") == "drop_block"
    if request.messages[-1]["role"] == "tool" and not drops_stale:
        first = request.body["messages"][-2]["content"][0]
        if first["type"] == "thinking" and signed[first["signature"]].tools != request.tools:
            yield Refuse(
                400, "Invalid `signature`. The block is bound to a different conversation."
            )


def error(refusal, dialect):
    kind = refusal.code or "invalid_request_error"
    return {"type": "error", "error": {"type": kind, "message": refusal.message}}


def whole(reply, dialect, with_usage):
    thinking = {"type": "thinking", "thinking": THOUGHT, "signature": reply.signature}
    content = [thinking] if reply.signature else []
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": id_, "name": name, "input": json.loads(arguments)}
        for id_, name, arguments in reply.calls
    ]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": dialect.model,
        "content": content,
        "stop_reason": STOPS.get(reply.finish, "end_turn"),
        "usage": {
            "input_tokens": reply.prompt - reply.cached - reply.written,
            "cache_read_input_tokens": reply.cached,
            "cache_creation_input_tokens": reply.written,
            "output_tokens": reply.said + reply.thought,
        },
    }


def events(reply, dialect, with_usage):
    """The last two end the stream."""
    message = whole(reply, dialect, with_usage)
    usage, stop = message["usage"], {"stop_reason": message["stop_reason"]}
    empty = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    stream = [{"type": "message_start", "message": message | empty}]
    for index, block in enumerate(message["content"]):
        blank = {key: type(block[key])() for key in block.keys() - {"type", "id", "name"}}
        at = {"index": index}
        stream.append({"type": "content_block_start", "content_block": block | blank, **at})
        stream += [{"type": "content_block_delta", "delta": d, **at} for d in _deltas(block)]
        stream.append({"type": "content_block_stop", **at})
    return [
        *stream,
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _deltas(block):
    if block["type"] == "tool_use":
        parts = pieces(json.dumps(block["input"]))
        return [{"type": "input_json_delta", "partial_json": part} for part in parts]
    kind = block["type"]
    deltas = [{"type": f"{kind}_delta", kind: part} for part in pieces(block[kind])]
    if kind == "thinking":
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    return deltas


def _blocks(body):
    for message in body["messages"]:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        yield from ((message["role"], block) for block in blocks)
