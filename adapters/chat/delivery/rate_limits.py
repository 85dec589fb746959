"""Calls to a platform that honour its rate limits, in every meeting and process."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import structlog

from adapters.chat.platform import OutcomeUnknownError, RateLimitError
from bot.app import App
from bot.meeting.values import Place
from bot.platforms import PLATFORMS

T = TypeVar("T")

logger = structlog.get_logger()

LONGEST_BACKOFF = 30
MINUTE = 61  # seconds, with one to spare


@dataclass(frozen=True)
class RateLimiter:
    """Paces one kind of call: in one channel or, if the platform limits it so, in the workspace."""

    app: App
    place: Place
    kind: str

    @property
    def note(self) -> str:
        """The name of the note that lasts while this kind of call is blocked."""
        return f"limited:{self.place.platform if self._most else self.place.channel_id}:{self.kind}"

    @property
    def _most(self) -> int | None:
        return PLATFORMS[self.place.platform].calls_a_minute.get(self.kind)

    async def wait_for_share(self, share: float) -> float:
        """Counts an edit that may use only part of the workspace's limit, or returns the wait."""
        if not self._most:
            return 0
        most = self.app.project.settings.greenroom_edits_a_minute or self._most
        return await self.app.delivery.take_turn(f"{self.note}:share", int(most * share), MINUTE)

    async def blocked_for(self) -> float:
        """The seconds until this kind of call is allowed again, or 0."""
        return await self.app.delivery.seconds_left(self.note)

    async def block(self, seconds: float) -> None:
        """Blocks this kind of call, in every process, for at least this long."""
        if seconds > await self.blocked_for():
            await self.app.delivery.note(self.note, seconds + 0.05)

    async def call(self, attempt: Callable[[], Awaitable[T]], tries: int | None = None) -> T:
        """Makes a call, retrying after rate limits and outages. It must be safe to repeat."""

        async def when_allowed() -> T:
            await self.wait()
            return await attempt()

        return await self.retrying(when_allowed, tries)

    async def wait(self) -> None:
        """Returns once this kind of call is allowed."""
        while wait := await self.blocked_for():  # noqa: ASYNC110  # processes may extend it
            await asyncio.sleep(wait)

    async def retrying(self, attempt: Callable[[], Awaitable[T]], tries: int | None = None) -> T:
        """Like `call`, for an attempt that itself waits until it is allowed."""
        failures = itertools.count(1)
        while True:
            try:
                return await attempt()
            except RateLimitError as error:
                await self.block(error.seconds)
            except OutcomeUnknownError as error:
                if (failed := next(failures)) == tries:
                    raise
                logger.warning(
                    "A call to the chat platform got no clear answer, and will be tried again",
                    platform=self.place.platform,
                    why=str(error),
                )
                # The pause also lets a post that is still on its way arrive before we look.
                await asyncio.sleep(min(2 ** min(failed - 1, 5), LONGEST_BACKOFF))
