"""`code_executor` with a `command`: real Python, in a sandbox that the operator names."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bot.errors import UserError
from bot.project import Project
from bot.text import gap, shorten, well_formed
from bot.tools.built_in.code_imports import with_test_calls
from bot.tools.built_in.meeting_files import MOST_FILES, why_not_kept
from bot.tools.built_in.monty_executor import NO_OUTPUT, code_in, schema_for
from bot.tools.built_in.sandbox_process import Run, run_in_sandbox
from bot.tools.tool import File, MeetingFiles, Result, Tool, ToolContext, failure, why_not_posted

GIVEN_BYTES = 50_000_000

DESCRIPTION = """\
Run Python in a sandbox, and get what it printed. Each call starts afresh. {about}
The current folder has the thread's attachments{own}. A file that you save there, such as a chart, \
goes to the team. Limits: {seconds:g} seconds and {megabytes:,} MB of memory."""
OWN_FILES = " and the meeting's files; give `file` in place of `code` to run one"


def sandbox_executor(project: Project, context: ToolContext, places: asyncio.Semaphore) -> Tool:
    """Build the tool. `places` bounds the sandboxes that run at once."""
    config, own = project.config.code_executor, context.meeting_files()

    async def run(arguments: dict[str, Any]) -> Result:
        if isinstance(code := code_in(arguments, own), Result):
            return code
        async with places:
            given, notes = await _given(context, own)
            try:
                ran = await run_in_sandbox(project, with_test_calls(code) if own else code, given)
            except UserError as why:
                await context.warn(project.secrets.hide_in_error(str(why)))
                return failure("unreachable", str(why))
        printed = well_formed(ran.start + (gap(ran.missing) if ran.missing else "") + ran.end)
        printed = "\n".join([printed.rstrip("\n"), *notes]).strip("\n")
        if ran.status is None:
            limit = f"Do less work: the limit is {config.timeout_seconds:g} seconds."
            return failure("timeout", f"{limit}\n{printed}".rstrip())
        if ran.status:
            return failure("tool_error", printed or f"It ended with status {ran.status}.")
        return _with_files(printed, ran, own, may_keep=context.may_keep_files)

    description = DESCRIPTION.format(
        about=config.description,
        own=OWN_FILES if own else "",
        seconds=config.timeout_seconds,
        megabytes=config.memory_megabytes,
    )
    return Tool("code_executor", description, schema_for(own), write=False, run=run)


async def _given(
    context: ToolContext, own: MeetingFiles | None
) -> tuple[dict[str, bytes], list[str]]:
    """The files that go in, and a line for each that does not fit."""
    given, notes, room = {}, [], GIVEN_BYTES
    for name, load in (await context.attachments()).items():
        if len(content := await load()) > room:
            notes.append(f"[{name} was not in the folder: the attachments are too large together.]")
        else:
            given[_in_one_folder(name)], room = content, room - len(content)
    texts: Mapping[str, str] = own.texts if own else {}
    return given | {name: text.encode() for name, text in texts.items()}, notes


def _in_one_folder(name: str) -> str:
    plain = name.replace("/", "_").replace("\0", "").lstrip(".") or "file"
    return plain.encode()[-200:].decode(errors="ignore")


def _with_files(printed: str, ran: Run, own: MeetingFiles | None, *, may_keep: bool) -> Result:
    """Text joins the meeting's files, if the role has them. Any other file is posted."""
    kept = dict(own.texts) if own and own.writable else {}
    written: dict[str, str | None] = dict.fromkeys(name for name in ran.deleted if name in kept)
    notes = [f"[{name} is deleted.]" for name in written]
    notes += (f"[{shorten(name, 80)} is not kept. It is too large.]" for name in ran.too_large)
    posted: list[File] = []
    for name, content in ran.changed.items():
        file, text = File.named(name, content), _as_text(content)
        if own and own.writable and text and not why_not_kept(name, text, kept):
            kept[name] = written[name] = text
            notes.append(f"[{name} is written.]")
        elif why := why_not_posted(file, posted):
            notes.append(f"[{file.name} is not kept. {why}]")
        else:
            posted.append(file)
            notes.append(f"[{file.name} is given to the team.]")
    if notes and not may_keep:
        return Result("ok", f"{printed}\n[This turn can't change files, so nothing is kept.]")
    text = "\n".join(filter(None, [printed, *notes[: 2 * MOST_FILES]]))
    return Result("ok", text or NO_OUTPUT, written=written, files=tuple(posted))


def _as_text(content: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return "" if b"\0" in content else content.decode()
    return ""
