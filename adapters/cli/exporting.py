"""`greenroom export`."""

import sys
from collections import Counter
from pathlib import Path

from adapters.cli.process import with_records
from adapters.cli.records import chosen
from adapters.terminal.render import printable
from adapters.terminal.views import json_line
from bot.errors import Mistake
from bot.runtime import transcripts
from bot.text import fold, suggest

RECORDS = {
    "jsonl": transcripts.as_ours,
    "openai": transcripts.as_openai,
    "camel": transcripts.as_camel,
}
TRAINING = ("openai", "camel")


def export(
    names: list[str], form: str, space: str | None, truncated: bool, output: Path | None
) -> None:
    logs = with_records(lambda store: chosen(store, names))
    if space:
        spaces = {log.state.space.name for log in logs}
        if not (logs := [log for log in logs if fold(log.state.space.name) == fold(space)]):
            raise Mistake(f"No conversation is of the space '{space}'. {suggest(space, spaces)}")
    parts, left_out = [], Counter[str]()
    for log in logs:
        if form == "markdown":
            parts.append(printable(transcripts.as_markdown(log)))
        elif form in TRAINING and not (truncated or transcripts.is_whole(log)):
            left_out["truncated; use --include-truncated to keep them"] += 1
        elif records := list(RECORDS[form](log)):
            parts += map(json_line, records)
        else:
            left_out["with nothing that fits this format"] += 1
    text = "".join(f"{part}\n" for part in parts)
    if output:
        output.write_text(text, encoding="utf-8")
    else:
        print(text, end="")
    for why, count in left_out.items():
        print(f"Left out {count} {why}.", file=sys.stderr)
