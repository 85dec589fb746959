"""OpenAI's Responses API, as it behaves when it is told to store nothing."""

from itertools import pairwise

from tests.doubles.model.chat import error, is_cached
from tests.doubles.model.script import THOUGHT, Refuse, pieces, text_of

__all__ = ["PATH", "error", "events", "is_cached", "read", "refusals", "whole"]

PATH = "responses"
INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


def read(body):
    """The messages, the names of the tools, and the cap."""
    messages = []
    for item in body["input"]:
        match item:
            case {"type": "function_call", "call_id": id_, "name": name, "arguments": arguments}:
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                call = {"id": id_, "function": {"name": name, "arguments": arguments}}
                messages[-1].setdefault("tool_calls", []).append(call)
            case {"type": "function_call_output", "call_id": id_, "output": output}:
                messages.append({"role": "tool", "tool_call_id": id_, "content": output})
            case {"role": role, "content": content}:
                messages.append({"role": role, "content": text_of(content)})
    return messages, [tool["name"] for tool in body.get("tools", [])], body["max_output_tokens"]


def refusals(request, dialect, signed):
    items = request.body["input"]
    for before, item in pairwise([{}, *items]):
        if item.get("type") == "reasoning" and item.get("encrypted_content") not in signed:
            yield Refuse(404, f"Item '{item['id']}' was not found: 'store' is false.")
        if item.get("id", "").startswith(("fc_", "msg_")) and "id" not in before:
            yield Refuse(400, f"Item '{item['id']}' lacks its required 'reasoning' item.")
    if request.cap < 16:
        yield Refuse(400, "'max_output_tokens' is below the minimum of 16.")


def whole(reply, dialect, with_usage):
    number, done, output = reply.signature.removeprefix("signed-"), {"status": "completed"}, []
    if reply.signature:
        summary = [{"type": "summary_text", "text": THOUGHT}]
        sealed = {"encrypted_content": reply.signature, "summary": summary}
        output.append({"type": "reasoning", "id": f"rs_{number}", **sealed})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        said = {"role": "assistant", "content": content}
        output.append({"type": "message", "id": f"msg_{number}", **said, **done})
    for id_, name, arguments in reply.calls:
        call = {"call_id": id_, "name": name, "arguments": arguments}
        output.append({"type": "function_call", "id": f"fc_{id_}", **call, **done})
    usage = {
        "input_tokens": reply.prompt,
        "input_tokens_details": {
            "cached_tokens": reply.cached,
            "cache_write_tokens": reply.written,
        },
        "output_tokens": reply.said + reply.thought,
        "output_tokens_details": {"reasoning_tokens": reply.thought},
        "total_tokens": reply.prompt + reply.said + reply.thought,
    }
    reason = INCOMPLETE.get(reply.finish)
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1_800_000_000,
        "model": dialect.model,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "output": output,
        "usage": usage if with_usage else None,
    }


def events(reply, dialect, with_usage):
    """The last two end the stream."""
    response = whole(reply, dialect, with_usage)
    empty = response | {"status": "in_progress", "output": [], "usage": None}
    stream = [("created", {"response": empty})]
    for index, item in enumerate(response["output"]):
        at = {"output_index": index, "item_id": item["id"], "content_index": 0}
        blank, kind, text = {
            "reasoning": ({"summary": []}, "", ""),
            "message": ({"content": []}, "output_text", reply.text),
            "function_call": ({"arguments": ""}, "function_call_arguments", item.get("arguments")),
        }[item["type"]]
        stream.append(("output_item.added", at | {"item": item | blank}))
        stream += [(f"{kind}.delta", at | {"delta": piece}) for piece in pieces(text)]
        stream.append(("output_item.done", at | {"item": item}))
    stream.append((response["status"], {"response": response}))
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(stream)
    ]
