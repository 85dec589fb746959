"""Brings a thread up to date with its log: each post once, whole and in order."""

import asyncio
import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import structlog

from adapters.chat.cards import STATUS, Cards
from adapters.chat.markdown import literal
from adapters.chat.pacing import Lane
from adapters.chat.platform import Gone, Later, Platform, Post, Rejected, Unclear
from adapters.chat.posts import Card, Excerpt, Outgoing, outgoing, plainer
from adapters.chat.reading import read
from adapters.chat.receipt import Receipt, Shown
from bot.errors import Refused
from bot.meeting import commands as c
from bot.meeting.steps import is_busy
from bot.meeting.values import Place
from bot.project import Project
from bot.runtime.log import Log
from bot.runtime.store import Store

logger = structlog.get_logger()

STATUS_SECONDS = 2  # changes within this time become one edit, unless the buttons change
EDIT_RETRY_SECONDS = 2


async def deliver(project: Project, store: Store, platform: Platform, log: Log) -> int:
    """The job of a platform's queue. It stays with a busy meeting, and leaves one that waits."""
    delivery = Delivery(project, store, platform, log, await Receipt.load(store, log.id))
    try:
        while True:
            length = log.length
            await delivery.post_news()
            for reading in log.state.unread:
                await log.submit(await read(project, store, platform, log.state, reading))
            wait = await delivery.update_cards()
            if wait is None and not is_busy(log.state):
                return length
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await log.grown(length)
    except Gone as gone:
        # The receipt keeps its place, so nothing is lost if the thread comes back.
        logger.warning("Nothing can be posted in this thread", why=str(gone))
        with suppress(Refused):
            await log.submit(c.Stop(None, str(gone)))
        return log.length


@dataclass
class Delivery:
    project: Project
    store: Store
    platform: Platform
    log: Log
    receipt: Receipt
    status_shown_at: float = 0

    @property
    def _place(self) -> Place:
        return self.log.state.place

    async def post_news(self) -> None:
        receipt, log = self.receipt, self.log
        if not receipt.last:
            lane = Lane(self.store, self._place, "post")
            await lane.call(lambda: self.platform.prepare(self._place, log.state.start.topic))
        while receipt.entries < log.length:
            events = log.entries[receipt.entries].events
            items = (item for e in events for item in outgoing(log.state, e, self.platform.dialect))
            for index, item in enumerate(list(items)):
                await self._send(item, f"{log.id}.{receipt.entries}.{index}")
            receipt.entries, receipt.done = receipt.entries + 1, []

    async def update_cards(self) -> float | None:
        """Returns how long to wait before calling again, if an edit had to be put off."""
        lane = Lane(self.store, self._place, "edit")
        put_off = None
        for key, shown in list(self.receipt.cards.items()):
            card = self._draw(key)
            if _digest(card) == shown.digest:
                continue
            early = self.status_shown_at + STATUS_SECONDS - time.monotonic()
            if key == STATUS and early > 0 and _buttons(card) == shown.buttons:
                put_off = early
                continue
            if wait := await lane.closed_for():
                return wait
            try:
                await self._edit(key, card)
            except (Later, Unclear) as trouble:
                seconds = trouble.seconds if isinstance(trouble, Later) else EDIT_RETRY_SECONDS
                await lane.close(seconds)
                return seconds
        return put_off

    async def _send(self, item: Outgoing, key: str) -> None:
        if key in self.receipt.done:
            return
        match item:
            case Card(name):
                await self._post_card(name, key)
            case Excerpt(post) if self.project.config.minutes_to_channel and self._place.thread:
                with suppress(Rejected, Gone):  # a forum, say, takes no posts of its own
                    await self._post_once(replace(self._place, thread=""), post, key)
            case Post():
                await self._post_somehow(item, key)
        await self._mark_done(key)

    async def _post_card(self, name: str, key: str) -> None:
        card = self._draw(name)
        found_again = self.receipt.unsure == key
        if message := await self._post_somehow(card, key):
            self._record(name, message, card)
            if found_again:  # it may show an older state
                self.receipt.cards[name].digest = ""

    async def _post_somehow(self, post: Post, key: str) -> str | None:
        """A post that the platform refuses must not hold up those behind it."""
        if not (self.receipt.unsure or "").startswith(f"{key}."):
            with suppress(Rejected):
                return await self._post_once(self._place, post, key)
        message = None
        for index, part in enumerate(plainer(post, self.platform.dialect)):
            if (part_key := f"{key}.{index}") in self.receipt.done:
                continue
            try:
                message = await self._post_once(self._place, part, part_key)
            except Rejected as refusal:
                logger.error("A post was refused", why=str(refusal))
                notice = f"A message was refused here ({literal(str(refusal))}). "
                notice += f"`greenroom show {self.log.id}` has it."
                with suppress(Rejected):
                    await self._post_once(self._place, Post(notice), part_key)
            await self._mark_done(part_key)
        return message

    async def _post_once(self, place: Place, post: Post, key: str) -> str:
        receipt = self.receipt

        async def attempt() -> str:
            if receipt.unsure == key:
                after = receipt.last or self.log.entries[0].once or ""
                if found := await self.platform.find(place, post, key, after):
                    return found
            receipt.unsure = key
            await self._save()
            try:
                return await self.platform.post(place, post, key)
            except (Later, Rejected):
                receipt.unsure = None
                raise

        message = await Lane(self.store, place, "post").call(attempt)
        if place == self._place and not post.file:  # on Slack a file's id is not its message's
            receipt.last = message
        return message

    async def _edit(self, key: str, card: Post) -> None:
        message = self.receipt.cards[key].message
        try:
            await self.platform.edit(self._place, message, card)
        except Rejected:
            # Someone deleted the card. One that people still have to answer is posted anew.
            if card.buttons:
                message = await self._post_somehow(card, f"{message}.again") or message
        self._record(key, message, card)
        self.receipt.unsure = None
        await self._save()

    def _draw(self, key: str) -> Post:
        return Cards(self.log.id, self.log.state, self.project.policy).draw(key)

    def _record(self, key: str, message: str, card: Post) -> None:
        self.receipt.cards[key] = Shown(
            message=message, digest=_digest(card), buttons=_buttons(card)
        )
        if key == STATUS:
            self.status_shown_at = time.monotonic()

    async def _mark_done(self, key: str) -> None:
        self.receipt.done.append(key)
        self.receipt.unsure = None
        await self._save()

    async def _save(self) -> None:
        await self.receipt.save(self.store, self.log.id)


def _digest(card: Post) -> str:
    return hashlib.sha256(repr(card).encode()).hexdigest()[:12]


def _buttons(card: Post) -> str:
    return ",".join(button.label for button in card.buttons)
