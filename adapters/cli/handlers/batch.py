"""`greenroom run --topics FILE`: a meeting for each topic, with nobody at the keyboard."""

import asyncio
import os
import re
import sys
from collections import Counter
from pathlib import Path

from rich.progress import Progress

from adapters.cli.bootstrap import with_app
from adapters.cli.handlers.run import Planner
from adapters.json_lines import ending_of, print_json
from adapters.terminal.render import progress_bar
from adapters.terminal.session import Interruption, Session
from adapters.terminal.views import Unwatched
from bot.app import App, local_models
from bot.app.meetings import TOPIC_CHARACTERS, Plan
from bot.errors import UserError
from bot.text import printable, shorten

MOST_TOPICS = 10_000
MOST_CHARACTERS = 10_000_000
FAILURES_IN_A_ROW = 5  # a wrong key would fail them all


def run(planner: Planner, path: Path, jobs: int, as_json: bool) -> int:
    """Holds a meeting for each topic, `jobs` at a time, and returns the exit status."""
    plans = [planner.plan(topic).without_recall() for topic in topics_in(path)]
    local_models.start_for(planner.app, plans[0].started.space)

    async def hold_all(app: App) -> int:
        with progress_bar() as progress:
            batch = _Batch(planner, plans, progress, as_json)
            await asyncio.gather(*(batch.work() for _ in range(jobs)))
        endings = ", ".join(f"{count} {reason}" for reason, count in Counter(batch.reasons).items())
        skipped = len(plans) - len(batch.reasons)
        print(f"{endings}; {skipped} not begun." if skipped else f"{endings}.", file=sys.stderr)
        return batch.interruption.status or int("failed" in batch.reasons)

    return with_app(planner.app, hold_all)


def topics_in(path: Path) -> list[str]:
    """Reads the topics from a text file, one a line."""
    if path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".yaml", ".yml"):
        raise UserError(
            f"{path} should be plain text, with one topic on each line. Save it as .txt."
        )
    text = _text_of(path)
    topics: list[str] = []
    for line in re.finditer(r"\S.*", text):
        if len(topics) == MOST_TOPICS:
            raise UserError(f"{path} holds over {MOST_TOPICS:,} topics. Split it into parts.")
        topics.append(line[0].rstrip())
        if len(topics[-1]) > TOPIC_CHARACTERS:
            number = text.count("\n", 0, line.start()) + 1
            raise UserError(
                f"{path}:{number}: A topic holds up to {TOPIC_CHARACTERS:,} characters. "
                "Shorten this one."
            )
    if not topics:
        raise UserError(f"{path} holds 0 topics. Give 1 to {MOST_TOPICS:,}, one a line.")
    return topics


def _text_of(path: Path) -> str:
    """A pipe is read too, but one that nobody writes to is empty, and is not waited for."""
    try:
        with open(
            path, encoding="utf-8-sig", opener=lambda at, how: os.open(at, how | os.O_NONBLOCK)
        ) as file:
            os.set_blocking(file.fileno(), True)
            text = file.read(MOST_CHARACTERS + 1)
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"{path} holds over {MOST_CHARACTERS:,} characters. Split it into parts.")
    return text


class _Batch:
    def __init__(
        self, planner: Planner, plans: list[Plan], progress: Progress, as_json: bool
    ) -> None:
        self.reasons: list[str] = []
        self.interruption = Interruption()
        self._planner, self._waiting, self._as_json = planner, iter(plans), as_json
        self._progress, self._bar = progress, progress.add_task("Meetings", total=len(plans))

    async def work(self) -> None:
        """Holds meetings one after another, until none is left or the batch is stopped."""
        for planned in self._waiting:
            keeps_failing = self.reasons[-FAILURES_IN_A_ROW:] == ["failed"] * FAILURES_IN_A_ROW
            if self.interruption.status or keeps_failing:
                return
            log = await self._planner.start(planned)
            app = self._planner.app
            await Session(app, log, Unwatched(), self.interruption, attended=False).hold()
            ending, topic = ending_of(log), planned.started.topic
            self.reasons.append(ending["reason"])
            self._progress.advance(self._bar)
            if self._as_json:
                print_json(ending | {"topic": topic})
            else:
                line = f"{log.id}  {ending['reason']:<11}  {shorten(topic, 50)}  {ending['detail']}"
                print(printable(line.rstrip()))
