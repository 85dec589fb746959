"""Tool calls for SmolLM3, which writes one as bare JSON and then often makes up its result.

llama.cpp constrains only a call that has a tag in front, and fails on any text after a bare one. So
we give it a grammar that ends the reply with the call, and read that call ourselves.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.llm.messages import ToolRequest
from bot.llm.model import Completion, Model, ModelRequest, OnText, ToolDefinition

START = '{"name": "'

_CALL = re.compile(r'\{"name": "(?P<name>[\w-]+)", "arguments": (?P<arguments>.*)', re.DOTALL)
_OPEN_TAG = re.compile(r"(?:```\w*|<tool_call>)\s*\Z")
# Prose is any text in which no call starts.
_RULES = r"""
prose ::= ([^{] | "{" [^"] | "{\"" [^n] | "{\"n" [^a] | "{\"na" [^m] | "{\"nam" [^e])*
value ::= string | number | "true" | "false" | "null" | array | object
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
number ::= "-"? ("0" | [1-9] [0-9]{0,15}) ("." [0-9]{1,15})?
"""


class BareCalls:
    """A `Model` that offers tools through its chat template, and makes one call in a reply."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def complete(self, request: ModelRequest, on_text: OnText | None) -> Completion:
        if not request.tools:
            return await self._model.complete(request, on_text)
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in request.tools
        ]
        body = {
            "chat_template_kwargs": {"functions": functions},
            "grammar": grammar(request.tools if request.may_use_tools else ()),
        }
        show = on_text and (lambda text: on_text(text.partition(START)[0]))
        return with_call(await self._model.complete(replace(request, tools=(), extra=body), show))


def grammar(tools: Sequence[ToolDefinition]) -> str:
    """Prose and then at most one call, in llama.cpp's GBNF, with the tool's keys and enums."""
    calls = " | ".join(map(_call, tools))
    root = f"prose ({calls})?" if calls else "[^{`] prose"  # or it would write a broken call
    return f"root ::= {root}{_RULES}"


def with_call(completion: Completion) -> Completion:
    """The completion, with the call at the end of its text taken out as a call."""
    if not (found := _CALL.search(completion.text)):
        return completion
    text = _OPEN_TAG.sub("", completion.text[: found.start()]).strip()
    call = ToolRequest("", found["name"], found["arguments"].removesuffix("}"))
    return replace(completion, text=text, calls=(call,))


def _call(tool: ToolDefinition) -> str:
    start = json.dumps(f'{START}{tool.name}", "arguments": {{')
    required, pairs = tool.schema.get("required") or (), {}
    for key, schema in (tool.schema.get("properties") or {}).items():
        choices = schema.get("enum") if isinstance(schema, dict) else None
        value = " | ".join(json.dumps(json.dumps(each)) for each in choices or ()) or "value"
        pairs[key] = f"{json.dumps(json.dumps(key) + ': ')} ({value})"
    needed = ' ", " '.join(pair for key, pair in pairs.items() if key in required)
    others = [pair for key, pair in pairs.items() if key not in required]
    more = " ".join(f'(", " {pair})?' for pair in others)
    if others and not needed:
        return f'{start} (({" | ".join(others)}) {more})? "}}}}"'
    return f'{start} {needed} {more} "}}}}"'
