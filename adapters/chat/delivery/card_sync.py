"""Keeps a thread's cards in step with the state."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.delivery.receipt import Shown, StaleReceiptError
from adapters.chat.delivery.sender import Sender
from adapters.chat.platform import (
    MessageDeletedError,
    OutcomeUnknownError,
    PlatformError,
    Post,
    RateLimitError,
    RejectedError,
    digest,
)
from adapters.chat.render.cards import draw, is_settled, shows_progress, withheld
from bot.app import StorageError
from bot.cancellation import to_the_end
from bot.meeting.steps import is_busy
from bot.meeting.values import Place

STATUS_SECONDS = 2  # changes within this time become one edit, unless the buttons change
PROGRESS_SHARE, STATUS_SHARE = 0.3, 0.7  # of a workspace's edits a minute
EDIT_RETRY_SECONDS = 2
CORRECTING_SECONDS = 20


class CardSync:
    """Posts a meeting's cards, and edits them when the state changes."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._log, self._receipt = sender.log, sender.receipt
        self._shown_at: dict[str, float] = {}

    async def post(self, name: str, key: str) -> None:
        """Posts a card, and records it in the receipt."""
        receipt = self._receipt
        card, unsure = self._draw(name, receipt.refused), receipt.unsure
        message, whole = await self._sender.post_with_fallback(card, key)
        self._record(name, message, card, receipt.refused or not whole)
        if unsure:  # the one that was found may show an older state
            receipt.cards[name].digest = ""

    async def update(self) -> float | None:
        """Edits outdated cards. If an edit must wait, returns the seconds until the next try."""
        limiter = RateLimiter(self._sender.app, self._log.state.place, "edit")
        delay = None
        for name, shown in list(self._receipt.cards.items()):
            card = self._draw(name, shown.withheld)
            if _digest(card) == shown.digest:
                self._forget_if_settled(name)
                continue
            early = self._shown_at.get(name, 0) + STATUS_SECONDS - time.monotonic()
            if shows_progress(name) and early > 0 and _buttons(card) == shown.buttons:
                delay = early
                continue
            if wait := await limiter.blocked_for():
                return wait
            if shows_progress(name) and (wait := await self._status_wait(shown, card, limiter)):
                delay, self._shown_at[name] = wait, time.monotonic()
                continue
            try:
                await self._edit_in_time(name, shown, card, limiter)
            except (RateLimitError, OutcomeUnknownError) as error:
                seconds = error.seconds if isinstance(error, RateLimitError) else EDIT_RETRY_SECONDS
                await limiter.block(seconds)
                return seconds
        return delay

    async def _status_wait(self, shown: Shown, card: Post, limiter: RateLimiter) -> float:
        """Status edits leave room for requests' cards. Those of mere progress leave the most."""
        state, has_new_buttons = self._log.state, _buttons(card) != shown.buttons
        if has_new_buttons and not state.ending:  # someone has paused or resumed, and is watching
            return 0
        is_progress = is_busy(state) and not has_new_buttons
        if is_progress and self._sender.app.pacer.is_behind:
            return STATUS_SECONDS
        return await limiter.wait_for_share(PROGRESS_SHARE if is_progress else STATUS_SHARE)

    def _forget_if_settled(self, name: str) -> None:
        """Keeps the receipt small, and a long meeting from drawing every old card at each step."""
        if self._receipt.entries == self._log.length and is_settled(self._log.state, name):
            del self._receipt.cards[name]

    def _place_of(self, shown: Shown) -> Place:
        """An incident's card is in the channel, and its thread is under it."""
        place = self._log.state.place
        return replace(place, thread="") if shown.message == place.thread else place

    async def _edit_in_time(
        self, name: str, shown: Shown, card: Post, limiter: RateLimiter
    ) -> None:
        """Edits a card. If that outlived our lease, it repairs what it may have overwritten."""
        began = time.monotonic()
        try:
            await self._edit(name, shown, card)
        except (StaleReceiptError, OutcomeUnknownError, StorageError, asyncio.CancelledError):
            if time.monotonic() - began > self._sender.app.delivery.lease_seconds / 2:
                await to_the_end(self._correct(name, shown, limiter))
            raise

    async def _correct(self, name: str, shown: Shown, limiter: RateLimiter) -> None:
        """Redraws a card until it matches the state, which is safe without a lease."""
        edit = partial(self._sender.platform.edit, self._place_of(shown), shown.message)
        drawn = None
        with suppress(PlatformError, TimeoutError):
            async with asyncio.timeout(CORRECTING_SECONDS):
                while True:
                    await asyncio.sleep(1)  # for the late edit to arrive, or Redis to come back
                    with suppress(StorageError):
                        await self._log.refresh()
                        if (card := self._draw(name, shown.withheld)) == drawn:
                            return
                        await limiter.call(partial(edit, card))
                        drawn = card

    async def _edit(self, name: str, shown: Shown, card: Post) -> None:
        sender, message, place = self._sender, shown.message, self._place_of(shown)
        shown.digest = ""  # until it is known what it shows
        await sender.receipt.save()
        for form in (card, replace(card, raw=True), withheld(card, self._log)):
            try:
                await sender.platform.edit(place, message, form)
            except MessageDeletedError:
                # Someone deleted a card that people still have to answer, and not its thread.
                if card.buttons and place == self._log.state.place:
                    message, _ = await sender.post_with_fallback(card, f"{message}.again")
            except RejectedError:
                continue
            break
        self._record(name, message, card, shown.withheld)
        self._receipt.unsure = None
        await sender.receipt.save()

    def _draw(self, name: str, is_withheld: bool) -> Post:
        card = draw(self._sender.app, self._log, name)
        return withheld(card, self._log) if is_withheld else card

    def _record(self, name: str, message: str, card: Post, is_withheld: bool) -> None:
        self._receipt.cards[name] = Shown(
            message=message, digest=_digest(card), buttons=_buttons(card), withheld=is_withheld
        )
        self._shown_at[name] = time.monotonic()


def _digest(card: Post) -> str:
    return digest(repr(card))


def _buttons(card: Post) -> str:
    return ",".join(button.label for button in card.buttons)
