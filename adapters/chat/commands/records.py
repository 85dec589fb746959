"""`/greenroom audit` and `export`."""

from typing import Any

from adapters.chat.commands import grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief
from adapters.chat.platform import File, Post
from adapters.json_lines import json_line
from adapters.spreadsheets import as_csv
from bot import transcripts
from bot.app import Log, channel_records
from bot.app.audit import COLUMNS
from bot.errors import UserError
from bot.text import counted

LATEST_WRITES = 10
FILE_BYTES = 8_000_000  # Discord takes 10 MB
FORMATS = {"markdown": "md", "jsonl": "jsonl"}


async def audit(context: ChatContext, request: Invocation) -> str:
    """Lists the channel's latest writes or, with `csv`, posts all of them as a file."""
    if (form := grammar.word(request.text)) not in ("", "csv"):
        raise UserError("Write 'audit', or 'audit csv' for a file of every write.")
    if not (rows := await channel_records.writes(context.app, request.caller)):
        return "No write has been asked for in this channel."
    if form:
        file = File("audit.csv", as_csv(COLUMNS, rows).encode())
        return await _post(context, request, file, f"the audit of {counted(len(rows), 'write')}")
    lines = map(_write_line, reversed(rows[-LATEST_WRITES:]))
    more = f"\n`/greenroom audit csv` gives all {len(rows):,}." if rows[LATEST_WRITES:] else ""
    return "\n".join([*lines, more]).strip()


async def export(context: ChatContext, request: Invocation) -> str:
    """Posts the channel's meetings, or one of them, as a file."""
    words = grammar.word(request.text).split()
    forms, names = [x for x in words if x in FORMATS], [x for x in words if x not in FORMATS]
    if forms[1:] or names[1:]:
        raise UserError("Write 'export', then at most one meeting's id, and 'markdown' or 'jsonl'.")
    form, here = "".join(forms) or "markdown", request.caller.place
    found = channel_records.logs(context.app, request.caller, "".join(names))
    # The file is seen by all who read this place, so it holds no other private thread.
    audiences = here.channel_id, here.audience
    written = [
        (log.entries[0].time, _written(log, form))
        async for log in found
        if log.state.place.audience in audiences
    ]
    kept, room = [], FILE_BYTES
    for _, text in sorted(written, reverse=True):
        if (room := room - len(text)) >= 0:
            kept.append(text)
    if not kept:
        too_large = "That is too large for a file here. 'greenroom export' can write it."
        raise UserError(too_large if written else "No meeting has been held in this channel yet.")
    file = File(f"meetings.{FORMATS[form]}", b"".join(reversed(kept)))
    what = counted(len(kept), "meeting")
    if len(kept) < len(written):
        what = f"the latest {what} of {len(written):,}, which is all that fits"
    return await _post(context, request, file, what)


def _written(log: Log, form: str) -> bytes:
    if form == "markdown":
        return f"{transcripts.as_markdown(log)}\n".encode()
    return "".join(f"{json_line(each)}\n" for each in transcripts.as_greenroom(log)).encode()


def _write_line(row: dict[str, Any]) -> str:
    call = f"**{brief(row['tool'], 80)}** {brief(json_line(row['arguments']), 120)}"
    parts = [row["asked_at"], call, f"asked by {brief(row['asked_by'], 80)}"]
    if row["decided_by"]:
        parts.append(f"decided by {brief(', '.join(row['decided_by']), 120)}")
    return "- " + " · ".join([*parts, row["outcome"], f"`{row['conversation']}`"])


async def _post(context: ChatContext, request: Invocation, file: File, what: str) -> str:
    post = Post(f"{brief(request.caller.person.name, 80)} exported {what}.", file=file)
    await context.platform.post(request.caller.place, post, request.id)
    return f"I have posted {what} here."
