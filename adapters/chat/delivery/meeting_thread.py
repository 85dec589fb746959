"""Brings a thread up to date with its log: posts what is new, in order."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

import structlog

from adapters.chat.delivery.card_sync import CardSync
from adapters.chat.delivery.corrected_minutes import update_minutes
from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.delivery.receipt import Receipt, StaleReceiptError
from adapters.chat.delivery.sender import TRIES_AS_MARKDOWN, Sender
from adapters.chat.delivery.thread_reader import read
from adapters.chat.delivery.typing_indicator import TypingIndicator
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import (
    CannotPostError,
    File,
    OutcomeUnknownError,
    Platform,
    PlatformError,
    Post,
    RejectedError,
    TokenRefusedError,
    order,
)
from adapters.chat.render.cards import STATUS, shows_progress
from adapters.chat.render.language import translator_of
from adapters.chat.render.minutes import recalled
from adapters.chat.render.posts import (
    Card,
    Corrected,
    Excerpt,
    MinutesPost,
    Outgoing,
    Picture,
    Recalled,
    ToolFile,
    as_text,
    outgoing,
)
from adapters.chat.render.turns import Replaced, TurnPost
from bot.app import App, Log, conversations, meetings, threads
from bot.meeting import events as e
from bot.meeting.forks import own_events
from bot.meeting.state import State
from bot.meeting.steps import is_busy
from bot.meeting.values import ALERT, Place

logger = structlog.get_logger()

LOCKED_OUT_SECONDS, TRIES_TO_MARK = 30, 3
MINUTES = e.MinutesWritten | e.MinutesCorrected
ALERT_NEWS = e.Alerted | e.AlertsRepeated | e.IncidentEscalated


async def deliver(app: App, platform: Platform, log: Log) -> int | None:
    """The job of a platform's queue: posts a meeting's events until it ends or waits."""
    receipt = await Receipt.load(app, log.id, of_log=True)
    delivery = Delivery(Sender(app, platform, log, receipt))
    with suppress(StaleReceiptError):
        try:
            return await delivery.follow()
        except CannotPostError as error:
            return await delivery.give_up(error)
    return None


class Delivery:
    """Posts one meeting's events in its thread."""

    def __init__(self, sender: Sender) -> None:
        self._project, self._sender = sender.app.project, sender
        self._log, self._receipt = sender.log, sender.receipt
        self._app, self._platform = sender.app, sender.platform
        self._cards = CardSync(sender)
        self._tr = translator_of(sender.log.state)

    @property
    def _place(self) -> Place:
        return self._log.state.place

    @property
    def _is_public_thread(self) -> bool:
        return bool(self._place.thread) and not self._place.private

    async def follow(self) -> int:
        """Posts and edits until the meeting is idle. Returns the log length that was delivered."""
        if conversations.notice_in(self._log):
            return await self._give_notice()
        async with TypingIndicator(self._sender):
            return await self._follow()

    async def _follow(self) -> int:
        log = self._log
        while True:
            length = log.length
            await self._post_new_events()
            for reading in log.state.inbox.unread:
                await read(self._app, self._platform, log, reading)
            wait = await self._cards.update()
            if wait is None and not is_busy(log.state):
                return length
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await log.grown(length)

    async def give_up(self, error: CannotPostError) -> int | None:
        """Stops the meeting. The receipt keeps its place, in case the thread comes back."""
        log = self._log
        logger.warning("Nothing can be posted in this thread", why=str(error))
        # What has no thread yet costs nothing, and is tried until it gets through.
        if not log.state.inbox.thread_wanted or _stopped_by_a_person(log.state):
            await meetings.stop_if_live(log, str(error))
            if not isinstance(error, TokenRefusedError):
                return None if await self._move_alerts() else log.length
        await asyncio.sleep(LOCKED_OUT_SECONDS)
        return None

    async def _post_new_events(self) -> None:
        receipt, log, limits = self._receipt, self._log, self._platform.limits
        if wanted := log.state.inbox.thread_wanted:
            await self._announce(wanted)
        if wanted or not (receipt.entries or receipt.done):
            await self._prepare()
        while receipt.entries < log.length:
            for index, event in enumerate(own_events(log.entries[receipt.entries].events)):
                links = await self._links() if isinstance(event, MINUTES) else {}
                items = outgoing(self._project, log, event, limits=limits, link=links.get)
                for part, item in enumerate(list(items)):
                    await self._send(item, f"{log.id}.{receipt.entries}.{index}.{part}")
            receipt.entries, receipt.done, receipt.refused = receipt.entries + 1, [], False

    async def _move_alerts(self) -> bool:
        """Asks for a new thread, if news of an alert is waiting for one that is gone."""
        log, receipt = self._log, self._receipt
        waiting = [event for event, _ in log.events(receipt.entries)]
        kinds = [type(event) for event in waiting if isinstance(event, ALERT_NEWS | e.ThreadOpened)]
        if kinds[-1:] in ([], [e.ThreadOpened]):  # it moves once for each piece of news
            return False
        receipt.last, receipt.cards, receipt.unsure = "", {}, None
        await self._receipt.save()
        await threads.want_new_thread(log)
        return True

    async def _announce(self, wanted: e.ThreadWanted) -> None:
        """Posts an incident's card or a meeting's topic in its channel, and the thread under it."""
        start = self._log.state.start
        sign = "⏰" if start.unattended else "🚨" if start.by.platform == ALERT else "💬"
        text = f"{sign} **{brief(wanted.headline, 300)}** · `{self._log.id}`"
        is_incident = self._log.state.incident.opened
        await self._post_in_channel(
            Card(STATUS) if is_incident else Post(text, ping=wanted.responders)
        )
        await threads.place_under(self._app, self._log, self._receipt.last)

    async def _give_notice(self) -> int:
        """Says why a schedule's meeting was not held. No thread is needed for that."""
        if wanted := self._log.state.inbox.thread_wanted:
            await self._post_in_channel(Post(f"⚠️ {brief(wanted.headline, 800)}"))
            await threads.place_under(self._app, self._log, self._receipt.last, as_thread=False)
        return self._log.length

    async def _post_in_channel(self, post: Post | Card) -> None:
        if not self._receipt.last:
            key = f"{self._log.id}.alert.{self._receipt.entries}"
            if isinstance(post, Card):
                await self._cards.post(post.key, key)
            else:
                await self._sender.post_with_fallback(post, key)
            self._receipt.unsure = None
            await self._receipt.save()

    async def _prepare(self) -> None:
        """Opens the thread or, if that fails, says why in the channel."""
        platform, place, log = self._platform, self._place, self._log
        try:
            prepare = partial(platform.prepare, place, log.state.start.topic)
            await RateLimiter(self._app, place, "post").call(prepare)
        except (RejectedError, CannotPostError) as error:
            why = f"No thread could be opened: {error}"
            shown = brief(self._tr.stored(why), 500)
            with suppress(PlatformError):
                await platform.post(replace(place, thread=""), Post(shown), log.id)
            raise error if isinstance(error, CannotPostError) else CannotPostError(why) from None

    async def _send(self, item: Outgoing, key: str) -> None:
        sender, receipt = self._sender, self._receipt
        if key in receipt.done:
            return
        match item:
            case Card(name) if shows_progress(name) and name in receipt.cards:
                return  # it is edited
            case Card(name):
                await self._cards.post(name, key)
            case TurnPost(post, turn):
                message, _ = await sender.post_with_fallback(post, key)
                return await sender.done(key, (message, turn))
            case Replaced():
                await self._mark(item)
            case MinutesPost(post, is_first):
                message, _ = await sender.post_with_fallback(post, key)
                receipt.minutes = [message] if is_first else [*receipt.minutes, message]
            case Corrected():
                await update_minutes(sender, item, key)
            case Recalled(earlier):
                await sender.post_with_fallback(
                    recalled(self._log.state, earlier, self._platform), key
                )
            case Excerpt(post) if (
                self._project.config.minutes_to_channel and self._is_public_thread
            ):
                with suppress(RejectedError, CannotPostError):  # a forum takes no posts of its own
                    channel = replace(self._place, thread="")
                    receipt.excerpt = await sender.once(channel, post, key, TRIES_AS_MARKDOWN)
            case Picture(name):
                picture = File(name, await conversations.file(self._app, self._log, name))
                post = Post(self._tr("A generated picture:"), file=picture)
                await self._send(post, f"{key}.file")
            case ToolFile(name, tool):
                if content := await conversations.file(self._app, self._log, name):
                    text = self._tr("From {tool}:", tool=literal(tool))
                    post = Post(text, file=File(conversations.own_name(name), content))
                    await self._send(post, f"{key}.file")
            case Post(file=None):
                receipt.refused |= not (await sender.post_with_fallback(item, key))[1]
            case Post(file=file) if file and not await self._attached(item, key):
                for index, part in enumerate(as_text(file, self._platform.limits, self._tr)):
                    await self._send(part, f"{key}.{index}")
        await sender.done(key)

    async def _mark(self, replaced: Replaced) -> None:
        """Edits a turn's first post. A mark that can't be made is no reason to hold the rest up."""
        posted = await self._app.delivery.turns(self._log.id)
        own = sorted((each for each, turn in posted.items() if turn == replaced.turn), key=order)
        if len(own) == len(replaced.posts):  # or an earlier release split it in another way
            limiter = RateLimiter(self._app, self._place, "edit")
            edit = partial(self._platform.edit, self._place, own[0], replaced.posts[0])
            with suppress(RejectedError, OutcomeUnknownError):
                await limiter.call(edit, TRIES_TO_MARK)

    async def _attached(self, post: Post, key: str) -> bool:
        if f"{key}.refused" not in self._receipt.done:
            with suppress(RejectedError):
                return bool(await self._sender.once(self._place, post, key, TRIES_AS_MARKDOWN))
            await self._sender.done(f"{key}.refused")
        return False

    async def _links(self) -> dict[int, str]:
        """A link to each turn's first message."""
        posted = await self._app.delivery.turns(self._log.id)
        latest_first = sorted(posted, key=order, reverse=True)
        return {posted[m]: self._platform.link(self._place, m) for m in latest_first}


def _stopped_by_a_person(state: State) -> bool:
    """Whether a person has stopped it. An alert is posted all the same."""
    return bool(state.start.by.platform != ALERT and state.ending and state.ending.by)
