"""`greenroom export`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from adapters.cli.process import with_any_config
from adapters.json_lines import json_line
from bot import transcripts
from bot.app import Log, conversations
from bot.errors import UserError
from bot.text import normalize, printable, suggest

TRAINING = ("openai", "camel")


def export(
    names: list[str],
    *,
    form: str,
    space: str | None,
    truncated: bool,
    private: bool,
    output: Path | None,
) -> None:
    """Writes conversations in one format, to a file or to standard output."""
    if private and form not in ("jsonl", "openai"):
        raise UserError("Only the formats 'jsonl' and 'openai' can hold private variables.")
    records_of: dict[str, Callable[[Log], Iterator[transcripts.Record]]] = {
        "jsonl": partial(transcripts.as_greenroom, private=private),
        "openai": partial(transcripts.as_openai, private=private),
        "camel": transcripts.as_camel,
    }
    logs = with_any_config(lambda app: conversations.find_all(app, names))
    if space:
        spaces = {log.state.space.name for log in logs}
        logs = [log for log in logs if normalize(log.state.space.name) == normalize(space)]
        if not logs:
            raise UserError(f"No conversation is of the space '{space}'. {suggest(space, spaces)}")
    parts, left_out = [], Counter[str]()
    for log in logs:
        if form == "markdown":
            parts.append(printable(transcripts.as_markdown(log)))
        elif form in TRAINING and not (truncated or transcripts.is_trainable(log)):
            left_out["truncated; use --include-truncated to keep them"] += 1
        elif records := list(records_of[form](log)):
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
