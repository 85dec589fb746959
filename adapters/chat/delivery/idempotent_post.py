"""Gets one post to its place exactly once, through lost answers, crashes and takeovers."""

import asyncio
import itertools
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from adapters.chat.delivery.duplicates import DuplicateRemover
from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.delivery.receipt import Receipt
from adapters.chat.platform import OwnMessage, Platform, Post, RateLimitError, RejectedError, order
from bot.app import App
from bot.meeting.values import Place


@dataclass(frozen=True)
class IdempotentPoster:
    """Sends posts, and records each attempt in the receipt so that none appears twice."""

    app: App
    platform: Platform
    name: str  # that the receipt is stored under
    receipt: Receipt
    after: str  # a message that the post comes after, and none of our earlier posts does

    async def post(self, place: Place, post: Post, key: str, tries: int | None = None) -> str:
        """Sends a post, and returns its id. After a lost answer, it looks for the post first."""
        receipt, failures = self.receipt, itertools.count(1)
        marks, limiter = self.platform.marks(place, post, key), RateLimiter(self.app, place, "post")
        if receipt.unsure == key:
            marks |= receipt.marks  # a card may have looked different then

        async def attempt() -> str:
            if receipt.unsure == key:
                await limiter.wait()
                if found := receipt.arrived or await self._find(place, marks):
                    return found
                await self._expect_late_copy(place, marks)
                if next(failures) == tries:
                    raise RejectedError("it fails every time")
            receipt.unsure, receipt.marks, receipt.arrived = key, marks, ""
            while wait := await receipt.save(unless_note=limiter.note):  # noqa: ASYNC110
                await asyncio.sleep(wait)
            try:
                return await self.platform.post(place, post, key)
            except (RateLimitError, RejectedError):
                receipt.unsure = None
                raise

        message = await limiter.retrying(attempt)
        if marks & receipt.doubted.keys():
            await self._keep_only(place, message)
        return message

    async def _latest(self, place: Place) -> list[OwnMessage]:
        with suppress(RejectedError):  # where we may not look, twice is better than never
            return await self.platform.sent(place, self.after)
        return []

    async def _find(self, place: Place, marks: frozenset[str]) -> str | None:
        found = {sent.id for sent in await self._latest(place) if sent.marks & marks}
        return min(found - self.receipt.spare, key=order, default=None)

    async def _expect_late_copy(self, place: Place, marks: frozenset[str]) -> None:
        """Records that an earlier attempt has not arrived, but still may."""
        self.receipt.doubted = dict.fromkeys(marks, self.after) | self.receipt.doubted
        await DuplicateRemover(self.app, self.platform, place).expect(self.name, marks)

    async def _keep_only(self, place: Place, message: str) -> None:
        """Deletes the copies that came while it was on its way. Later ones are heard of."""
        self.receipt.arrived = message
        self.receipt.kept.add(message)
        await self.receipt.save()
        found = await RateLimiter(self.app, place, "post").call(partial(self._latest, place))
        remover = DuplicateRemover(self.app, self.platform, place)
        await remover.remove_among(self.name, self.receipt, found)
