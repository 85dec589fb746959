"""Reads from the platform what people showed: a thread, and a message's other parts and files."""

import itertools
from functools import partial

from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.platform import (
    Attachment,
    OutcomeUnknownError,
    Platform,
    RejectedError,
    ThreadMessage,
)
from bot.app import App, Log, attachments
from bot.app.briefing import MOST_FILES, Briefing
from bot.errors import UserError
from bot.meeting.values import Place, Quote, Reading

MOST_MESSAGES = 5000
MOST_NOTICES = 10
TRIES = 4


async def read(app: App, platform: Platform, log: Log, reading: Reading) -> None:
    """Reads what the meeting waits for, and gives it to the agents."""
    reader = _Reader(app, platform, log.state.place)
    briefing, messages = reader.briefing, await reader.messages(reading)
    for said in messages:
        if said.id == reading.message and said.more:
            briefing.parts.append(Quote(f"the rest of {said.author}'s message", said.more))
        elif said.id != reading.message and (said.text or said.more):
            briefing.thread.append(f"{said.author}: {said.text}\n{said.more}".strip())
    notices = dict.fromkeys(notice for said in messages for notice in said.left_out)
    briefing.left_out += list(notices)[-MOST_NOTICES:]
    await reader.read_files(list(dict.fromkeys(f for said in messages for f in said.attachments)))
    await briefing.give(app, log, reading)


class _Reader:
    def __init__(self, app: App, platform: Platform, place: Place) -> None:
        self.briefing = Briefing()
        self._platform, self._place = platform, place
        self._limiter = RateLimiter(app, place, "read")

    async def messages(self, reading: Reading) -> list[ThreadMessage]:
        """The messages up to and including the one that asked for the reading."""
        found: dict[str, ThreadMessage] = {}
        try:
            if not reading.thread:
                one = partial(self._platform.message, self._place, reading.message)
                return [await self._limiter.call(one, TRIES)]
            cursor = None
            while reading.message not in found and len(found) < MOST_MESSAGES:
                page = partial(self._platform.page, self._place, cursor)
                batch, cursor = await self._limiter.call(page, TRIES)
                found |= {said.id: said for said in batch}
                if cursor is None:
                    break
        except (RejectedError, OutcomeUnknownError) as error:
            self.briefing.left_out.append(
                f"I could not read all that came before ({error}). Paste it in a reply."
            )
        if reading.message not in found and len(found) >= MOST_MESSAGES:
            self.briefing.left_out.append(
                f"I read only this thread's first {len(found):,} messages. Paste the rest."
            )
        before = itertools.takewhile(lambda said: said.id != reading.message, found.values())
        return [*before, *filter(None, [found.get(reading.message)])]

    async def read_files(self, files: list[Attachment]) -> None:
        """Reads the latest files, and names those that are left out."""
        briefing = self.briefing
        if (extra := len(files) - MOST_FILES) > 0:
            briefing.left_out.append(
                f"I read the latest {MOST_FILES} files, and left out {extra}. Attach those again."
            )
        for file in files[-MOST_FILES:]:
            try:
                attachments.check(file.name, file.media_type, file.size)
                content = await self._limiter.call(partial(self._platform.download, file), TRIES)
                briefing.files.append(await attachments.read(file.name, file.media_type, content))
            except UserError as why:
                briefing.left_out.append(f"I left out {file.name}. {why}")
            except (RejectedError, OutcomeUnknownError) as why:
                briefing.left_out.append(f"I could not fetch {file.name}: {why}. Attach it again.")
