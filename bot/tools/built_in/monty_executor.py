"""Runs an agent's Python in Monty, an interpreter that reaches no disk and no network."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from bot.meeting.values import ErrorCode
from bot.text import gap, start_and_end
from bot.tools.built_in.code_imports import PRELUDE, modules_in, with_own_imports, with_test_calls
from bot.tools.built_in.code_tracebacks import Sources
from bot.tools.built_in.meeting_files import (
    FILE_CHARACTERS,
    MOST_FILES,
    missing_file,
    unescaped_backslash,
    why_not_kept,
)
from bot.tools.tool import MeetingFiles, Result, Tool, failure

if TYPE_CHECKING:
    from pydantic_monty import MontyError, MontySession, OSAccess, ResourceLimits

SECONDS = 10
MEGABYTES = 128
CHARACTERS = 20_000
HALF = CHARACTERS // 2
NO_OUTPUT = "The code ran, with no output. Print what you want to see."

DESCRIPTION = f"""\
Run Python, and get what it printed and the value of its last expression. Each call starts afresh.
The interpreter is Monty, a subset of Python. It has no network or packages (no numpy, pandas, \
unittest or pytest), and no yield, super(), @property, @classmethod, @staticmethod or exception \
classes of your own.
You can import base64, bisect, collections, csv, dataclasses, datetime, decimal, functools, \
hashlib, itertools, json, math, random, re, statistics, time and typing, but not collections.abc, \
enum, fractions, heapq, io, operator, string or textwrap.
Limits: {SECONDS} seconds, {MEGABYTES} MB of memory and {CHARACTERS:,} characters of output."""

WITH_FILES = """
The meeting's files are in the current folder: open() them, or import the .py ones. Give `file` in \
place of `code` to run one. Test with plain assert; functions named test_* are called for you."""

SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"code": {"type": "string", "description": "The program, with all its data."}},
    "required": ["code"],
    "additionalProperties": False,
}
FILE = {"file": {"type": "string", "description": "The name of a file to run."}}
SCHEMA_WITH_FILES = {**SCHEMA, "properties": SCHEMA["properties"] | FILE, "required": []}

# A pool of its own bounds the sandboxes' memory, and leaves the loop's threads for other work.
_THREADS = ThreadPoolExecutor(4, "code_executor")


def code_executor(files: MeetingFiles | None = None) -> Tool:
    """Build the tool that runs Python in a sandbox, which holds a copy of any files."""

    async def run(arguments: dict[str, Any]) -> Result:
        if isinstance(code := code_in(arguments, files), Result):
            return code
        name = arguments.get("file") or "<code>"
        return await asyncio.wrap_future(_THREADS.submit(_execute, name, code, files))

    description = DESCRIPTION + (WITH_FILES if files else " It has no files.")
    return Tool("code_executor", description, schema_for(files), write=False, run=run)


def schema_for(files: MeetingFiles | None) -> dict[str, Any]:
    """The tool's arguments. A role with files may name one in place of the code."""
    return SCHEMA_WITH_FILES if files else SCHEMA


def code_in(arguments: dict[str, Any], files: MeetingFiles | None) -> str | Result:
    """The code that a call asks to run, or the call's failure."""
    name, code = arguments.get("file"), arguments.get("code")
    if files and bool(name) == bool(code):
        return failure("bad_arguments", "Give one of 'code' and 'file', and not both.")
    if files and name:
        return files.texts.get(name) or missing_file(name, files.texts)
    return unescaped_backslash(code or "") or code or ""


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


def _execute(name: str, code: str, files: MeetingFiles | None) -> Result:
    # Not AsyncMonty, which can crash the process as it exits.
    from pydantic_monty import MemoryFile, Monty, MontyError, OSAccess

    output, folder = _Output(), None
    modules = modules_in(files.texts) if files else {}
    sources = Sources(name, code, modules)
    texts = {module: with_own_imports(text, modules) for module, text in modules.items()}
    if files:
        copies = [MemoryFile(name, text) for name, text in files.texts.items()]
        folder = OSAccess(copies, max_total_file_bytes=4 * MOST_FILES * FILE_CHARACTERS)
        code = with_own_imports(with_test_calls(code), modules)
    limits: ResourceLimits = {
        "max_feed_duration_secs": SECONDS,
        "max_total_sleep_secs": SECONDS,
        "max_memory": MEGABYTES * 1_000_000,
    }
    try:
        with Monty(max_processes=1) as pool, pool.checkout(limits=limits) as sandbox:
            sandbox.feed_run(PRELUDE, inputs={"_sources": texts, "_offsets": sources.offsets})
            value = sandbox.feed_run(code, print_callback=output.write, os=folder)
            shown = "" if value is None else _show(value, sandbox)
    except MontyError as error:
        kind, why = _explain(error, sources)
        # The error comes first, so that it survives if the result is cut.
        printed = f"\n\nPrinted before that:\n{output}" if str(output) else ""
        return failure(kind, start_and_end(why, CHARACTERS) + printed)
    text = "\n".join(filter(None, [str(output), shown]))
    written, notes = _changes(folder, files) if folder and files else ({}, [])
    text = "\n".join(filter(None, [text, *notes]))
    return Result("ok", text or NO_OUTPUT, written=written)


def _changes(folder: "OSAccess", files: MeetingFiles) -> tuple[dict[str, str | None], list[str]]:
    """The files that the code has changed, and a line for each."""
    found = {str(each.path).lstrip("/"): each.read_content() for each in folder.files}
    kept = {name: text for name, text in files.texts.items() if found.get(name)}
    written: dict[str, str | None] = dict.fromkeys(files.texts.keys() - kept.keys())
    notes = [f"[{name} is deleted.]" for name in written]
    for name, content in found.items():
        if not content or content == kept.get(name):
            continue
        if not isinstance(content, str):
            notes.append(f"[{name} is not kept. Write files as text.]")
        elif why := why_not_kept(name, content, kept):
            notes.append(f"[{name} is not kept. {why}]")
        else:
            kept[name] = written[name] = content
            notes.append(f"[{name} is written.]")
    if not files.writable:
        return {}, ["[This turn can't change files, so nothing is kept.]"] if notes else []
    return written, notes[: 2 * MOST_FILES]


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


def _explain(error: "MontyError", sources: Sources) -> tuple[ErrorCode, str]:
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    text = str(error)
    if isinstance(error, MontyRuntimeError | MontySyntaxError):
        text = sources.traceback(error)
    killed = isinstance(error, MontyCrashedError) and error.timed_out
    if killed or isinstance(error.exception(), TimeoutError):
        return "timeout", f"{text}\nDo less work: the limit is {SECONDS} seconds."
    if isinstance(error.exception(), MemoryError):
        return "too_large", f"{text}\nKeep less data: the limit is {MEGABYTES} MB."
    return "tool_error", text
