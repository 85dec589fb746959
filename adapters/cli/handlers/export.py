"""`greenroom export`."""

import sys
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TextIO

from adapters.cli.bootstrap import with_any_config
from adapters.json_lines import json_line
from bot import transcripts
from bot.app import App, Log, conversations
from bot.errors import UserError
from bot.text import named, normalize, printable, suggest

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
    left_out = Counter[str]()

    def lines_of(log: Log) -> list[str]:
        if form == "markdown":
            return [printable(transcripts.as_markdown(log))]
        if form in TRAINING and not (truncated or transcripts.is_trainable(log)):
            left_out["truncated; use --include-truncated to keep them"] += 1
            return []
        if not (lines := list(map(json_line, records_of[form](log)))):
            left_out["with nothing that fits this format"] += 1
        return lines

    async def write(app: App) -> None:
        with ExitStack() as stack:
            # It is opened late, so that a wrong name leaves an earlier export as it was.
            file = cache(lambda: stack.enter_context(_opened(output)))
            async for log in _of_space(conversations.find_all(app, names), space):
                file().writelines(f"{line}\n" for line in lines_of(log))
            file()

    with_any_config(write)
    for why, count in left_out.items():
        print(f"Left out {count} {why}.", file=sys.stderr)


def _opened(output: Path | None) -> AbstractContextManager[TextIO]:
    return output.open("w", encoding="utf-8") if output else nullcontext(sys.stdout)


async def _of_space(logs: AsyncIterator[Log], space: str | None) -> AsyncIterator[Log]:
    spaces = set[str]()
    async for log in logs:
        spaces.add(name := log.state.space.name)
        if not space or normalize(name) == normalize(space):
            yield log
    if space and not named(space, spaces):
        raise UserError(f"No conversation is of the space '{space}'. {suggest(space, spaces)}")
