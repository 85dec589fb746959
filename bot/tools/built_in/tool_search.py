"""`find_tools` and `call_tool`, for a role that has more tools than a model can be offered."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.meeting.values import CALL_TOOL, Passage
from bot.text import clip, counted
from bot.tools.tool import Result, Tool

FIND_TOOLS = "find_tools"
MOST_OFFERED = 127  # OpenAI takes 128, and `read_result` may join them
MOST_FOUND, DESCRIPTION_CHARACTERS = 5, 600

FIND_SCHEMA = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "description": "A few words on what the tool should do."}
    },
    "required": ["query"],
}
CALL_SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "description": f"As {FIND_TOOLS} gave it."},
        "arguments": {"type": "object", "additionalProperties": True},
    },
    "required": ["name"],
}


def with_search(tools: list[Tool], named: Sequence[str]) -> list[Tool]:
    """The same tools, if they are few. Otherwise only built-in and named ones stay listed.

    The list does not grow with what is found, since models' caches and signatures depend on it.
    """
    if len(tools) <= MOST_OFFERED:
        return tools
    own = {tool.name for tool in tools if "." not in tool.name}
    kept = own | set(named) if len(own) + len(named) + 2 <= MOST_OFFERED else own
    hidden = [replace(tool, is_listed=False) for tool in tools if tool.name not in kept]
    return [*(tool for tool in tools if tool.name in kept), _finder(hidden), _caller(), *hidden]


def _finder(tools: list[Tool]) -> Tool:
    async def run(arguments: dict[str, Any]) -> Result:
        found = await asyncio.to_thread(_best, tools, arguments["query"])
        return Result("ok", "\n".join(map(_described, found)) or "None matches. Try other words.")

    sources = Counter(tool.name.partition(".")[0] for tool in tools)
    counts = ", ".join(f"{name} ({counted(count, 'tool')})" for name, count in sources.items())
    description = f"Search by keywords among more tools, to run with {CALL_TOOL}: {counts}."
    return Tool(FIND_TOOLS, description, FIND_SCHEMA, write=False, run=run)


def _caller() -> Tool:
    async def run(arguments: dict[str, Any]) -> Result:
        raise AssertionError("the call is logged as one of the tool that it names")

    description = f"Run a tool that {FIND_TOOLS} found, with arguments that fit its schema."
    return Tool(CALL_TOOL, description, CALL_SCHEMA, write=False, run=run)


def _best(tools: list[Tool], query: str) -> list[Tool]:
    from bot.knowledge.word_index import WordIndex

    def passage(tool: Tool) -> Passage:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool.name)
        return Passage("", tool.name, 1, f"{words} {tool.description}")

    by_name = {tool.name: tool for tool in tools}
    (index := WordIndex()).update({tool.name: [passage(tool)] for tool in tools})
    exact = [name for name in by_name if query.strip() in (name, name.partition(".")[2])]
    names = dict.fromkeys([*exact, *(each.document for each in index.best(query, MOST_FOUND))])
    return [by_name[name] for name in names][:MOST_FOUND]


def _described(tool: Tool) -> str:
    short = replace(tool, description=clip(tool.description, DESCRIPTION_CHARACTERS))
    about = {"name": tool.name, "description": short.full_description, "schema": tool.schema}
    return json.dumps(about, ensure_ascii=False)
