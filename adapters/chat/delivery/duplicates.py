"""Deletes the spare copy of a post that arrived after we had looked for it and sent it again.

A suspended process, or a slow platform, can bring that about at any later time. Both platforms
tell us of our own posts, so whichever process hears of the copy deletes it, and its sender need
not live to see it.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import structlog

from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.delivery.receipt import Receipt, StaleReceiptError
from adapters.chat.platform import MessageDeletedError, OwnMessage, Platform, PlatformError
from bot.app import App, StorageError, threads
from bot.meeting.values import Place

logger = structlog.get_logger()

EXPECTED_SECONDS = 12 * 3600  # less than a day, after which a schedule may say the same again
REDIS_ATTEMPTS = 30
DELETE_ATTEMPTS = 5


@dataclass(frozen=True)
class DuplicateRemover:
    """Deletes extra copies of our posts in one thread."""

    app: App
    platform: Platform
    place: Place

    async def expect(self, conversation: str, marks: Iterable[str]) -> None:
        """Records that a late copy of a post with these marks may still arrive."""
        for note in self._notes(marks):
            await self.app.delivery.note(note, EXPECTED_SECONDS, conversation)

    async def hear(self, sent: OwnMessage) -> None:
        """Deletes a new post of ours if it is a copy. It retries, as the event comes only once."""
        if not sent.marks:
            return
        for _ in range(REDIS_ATTEMPTS):
            with suppress(StorageError, StaleReceiptError):
                for conversation in await self.app.delivery.notes(*self._notes(sent.marks)):
                    receipt = await Receipt.load(self.app, conversation)
                    await self.remove_among(conversation, receipt, [sent])
                return
            await asyncio.sleep(1)

    async def remove_among(
        self, conversation: str, receipt: Receipt, found: Iterable[OwnMessage]
    ) -> None:
        """Deletes those of these messages that the receipt shows to be copies."""
        if not (spare := {sent.id for sent in found if receipt.is_duplicate(sent)}):
            return
        if await threads.conversation_in(self.app, self.place) not in (conversation, None):
            return  # a later meeting in the thread may have said the very same
        # Once this is saved, nobody can take one of them for a post whose answer was lost.
        if not spare <= receipt.spare:
            receipt.spare |= spare
            await receipt.save()
        for message in spare:
            await self._delete(conversation, message)

    async def _delete(self, conversation: str, message: str) -> None:
        delete = partial(self.platform.delete, self.place, message)
        try:
            with suppress(MessageDeletedError):  # another process heard of it too
                await RateLimiter(self.app, self.place, "delete").call(delete, DELETE_ATTEMPTS)
                logger.info("A doubled post was deleted", conversation=conversation)
        except PlatformError as why:
            logger.warning("A doubled post stays", conversation=conversation, why=str(why))

    def _notes(self, marks: Iterable[str]) -> list[str]:
        where = f"{self.place.channel_id}:{self.place.thread}"
        return [f"copy:{where}:{mark}" for mark in marks]
