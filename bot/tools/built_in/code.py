"""Runs an agent's Python in Monty, an interpreter that reaches no files and no network."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from bot.meeting.values import ErrorCode
from bot.text import gap, start_and_end
from bot.tools.tool import Result, Tool, failure

if TYPE_CHECKING:
    from pydantic_monty import MontyError, MontySession, ResourceLimits

SECONDS = 10
MEGABYTES = 128
CHARACTERS = 20_000
HALF = CHARACTERS // 2

DESCRIPTION = f"""\
Run Python, and get what it printed and the value of its last expression. Each call starts afresh.
The interpreter is Monty, a subset of Python. It has no files, network or packages (no numpy or \
pandas), and no yield, super(), @property, @classmethod or @staticmethod.
You can import base64, bisect, collections, csv, dataclasses, datetime, decimal, functools, \
hashlib, itertools, json, math, random, re, statistics, time and typing, but not enum, fractions, \
heapq, io, operator, string or textwrap.
Limits: {SECONDS} seconds, {MEGABYTES} MB of memory and {CHARACTERS:,} characters of output."""

SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string", "description": "The program, with all its data."}},
    "required": ["code"],
    "additionalProperties": False,
}

# A pool of its own bounds the sandboxes' memory, and leaves the loop's threads for other work.
_THREADS = ThreadPoolExecutor(4, "code_executor")


def code_executor() -> Tool:
    """Build the tool that runs Python in a sandbox."""

    async def run(arguments: dict[str, Any]) -> Result:
        return await asyncio.wrap_future(_THREADS.submit(_execute, arguments["code"]))

    return Tool("code_executor", DESCRIPTION, SCHEMA, write=False, run=run)


class _Output:
    """Keeps the start and the end of what is printed. Monty's own collector drops the end."""

    def __init__(self) -> None:
        self._start = self._end = ""
        self._length = 0

    def write(self, _stream: str, text: str) -> None:
        room = HALF - len(self._start)
        self._start += text[:room]
        self._end = (self._end + text[room:])[-HALF:]
        self._length += len(text)

    def __str__(self) -> str:
        return _joined(self._start, self._end, self._length).rstrip("\n")


def _joined(start: str, end: str, length: int) -> str:
    """The start and the end of a text of this length, with a line for any gap between them."""
    missing = length - len(start) - len(end)
    return start + (gap(missing) if missing else "") + end


def _execute(code: str) -> Result:
    # Not AsyncMonty, which can crash the process as it exits.
    from pydantic_monty import Monty, MontyError

    output = _Output()
    limits: ResourceLimits = {
        "max_feed_duration_secs": SECONDS,
        "max_total_sleep_secs": SECONDS,
        "max_memory": MEGABYTES * 1_000_000,
    }
    try:
        with Monty(max_processes=1) as pool, pool.checkout(limits=limits) as sandbox:
            value = sandbox.feed_run(code, print_callback=output.write)
            shown = "" if value is None else _show(value, sandbox)
    except MontyError as error:
        kind, why = _explain(error)
        # The error comes first, so that it survives if the result is cut.
        printed = f"\n\nPrinted before that:\n{output}" if str(output) else ""
        return failure(kind, start_and_end(why, CHARACTERS) + printed)
    text = "\n".join(filter(None, [str(output), shown]))
    return Result("ok", text or "The code ran, with no output. Print what you want to see.")


def _show(value: object, sandbox: "MontySession") -> str:
    """Get a value's repr under the sandbox's limits, as even a small list's can be huge."""
    from pydantic_monty import MontyError

    # It uses no built-in function, as the agent's code may have given its name to a variable.
    program = f"text = f'{{value!r}}'\ntext[:{HALF}], text[{HALF}:][-{HALF}:], text.count('') - 1"
    try:
        start, end, length = sandbox.feed_run(program, inputs={"value": value})
    except (MontyError, ValueError):
        return "[The last value can't be shown. Print what you need of it.]"
    return _joined(start, end, length)


def _explain(error: "MontyError") -> tuple[ErrorCode, str]:
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    text = str(error)
    if isinstance(error, MontyRuntimeError | MontySyntaxError):
        text = error.display()
    killed = isinstance(error, MontyCrashedError) and error.timed_out
    if killed or isinstance(error.exception(), TimeoutError):
        return "timeout", f"{text}\nDo less work: the limit is {SECONDS} seconds."
    if isinstance(error.exception(), MemoryError):
        return "too_large", f"{text}\nKeep less data: the limit is {MEGABYTES} MB."
    return "tool_error", text
