"""Searches and pages the tool results that were too long for a prompt."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from bot.tools.paging import PAGE, page
from bot.tools.tool import Result, Tool, failure

READ_RESULT = "read_result"
AROUND = 200  # how much of a long line is shown on each side of a match
MOST_LISTED = 20

DESCRIPTION = f"""\
Read the part of a long tool result that was left out. With `search`, get the lines that contain \
a text, each after its offset. Without it, get {PAGE:,} characters from `offset` on."""

SCHEMA = {
    "type": "object",
    "properties": {
        "result": {"type": "integer", "description": "The number given where it was shortened."},
        "search": {
            "type": "string",
            "maxLength": 100,
            "description": "Plain text, in any case. Separate alternatives with |. Not a regex.",
        },
        "offset": {"type": "integer", "minimum": 0, "description": "How many characters to skip."},
    },
    "required": ["result"],
    "additionalProperties": False,
}


def result_reader(results: Mapping[int, str]) -> Tool:
    """Build the tool that reads these results, by number. It can reach nothing else."""

    async def run(arguments: dict[str, Any]) -> Result:
        if (text := results.get(arguments["result"])) is None:
            known = ", ".join(map(str, list(results)[-MOST_LISTED:]))
            return failure("not_found", f"No long result has that number. Choose from: {known}.")
        offset = int(arguments.get("offset", 0))
        wanted = [each for each in arguments.get("search", "").split("|") if each.strip()]
        if wanted and offset < len(text):
            return Result("ok", _search(text, wanted, offset))
        return page(text, offset)

    return Tool(READ_RESULT, DESCRIPTION, SCHEMA, write=False, run=run)


def _search(text: str, wanted: list[str], offset: int) -> str:
    """One page of the matching lines."""
    found = ""
    for start, end in _matches(text, wanted, offset):
        line = f"{start}: {text[start:end]}\n"
        if len(found) + len(line) > PAGE:
            return f"{found}\n[There are more. To see them, search again with offset={start}.]"
        found += line
    return found.rstrip("\n") or f"No match in characters {offset} to {len(text)}."


def _matches(text: str, wanted: list[str], offset: int) -> Iterator[tuple[int, int]]:
    """The start and end of each matching line, or of the part of a long line around a match."""
    pattern = re.compile("|".join(map(re.escape, wanted)), re.IGNORECASE)
    while match := pattern.search(text, offset):
        before = text[max(match.start() - AROUND, offset) : match.start()].rpartition("\n")[2]
        after = text[match.end() : match.end() + AROUND].partition("\n")[0]
        offset = match.end() + len(after)
        # A match that the cut would divide is shown whole, as the next search could not find it.
        for each in pattern.finditer(text, match.end(), offset + max(map(len, wanted))):
            if each.start() < offset < each.end():
                offset = each.end()
                break
        yield match.start() - len(before), offset
