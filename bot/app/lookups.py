"""Finding minutes, actions, live meetings and what waits for a person, among those they may see."""

import math
from collections.abc import AsyncIterator
from dataclasses import dataclass

from bot.app import requests
from bot.app.application import App
from bot.app.permissions import Caller, Visibility
from bot.archive import filing, records, search
from bot.archive.keywords import keywords
from bot.archive.records import MinutesRecord
from bot.dates import due_time
from bot.errors import UserError
from bot.meeting.state_items import ActionItem
from bot.meeting.values import Place
from bot.meeting.waits import pending_requests
from bot.meeting.waits.request import Request
from bot.storage.log import Log

__all__ = ["MinutesRecord"]

MOST_FOUND = 8
RECENT_AMONG = 200  # of all channels' latest minutes


@dataclass(frozen=True)
class OpenAction:
    """An open action, and the minutes that it comes from."""

    action: ActionItem
    minutes: MinutesRecord


async def minutes_with(app: App, caller: Caller, place: Place, words: str) -> list[MinutesRecord]:
    """The minutes of a channel that best match these words."""
    if not keywords(words, 1):
        raise UserError("Give a word to search for, such as a name. Very common ones don't count.")
    audiences = list(dict.fromkeys([place.audience, place.channel_id]))
    found, visible = await search.search(app.store, audiences, words), Visibility(caller)
    seen = [x.record for x in found if await visible.of_meeting(x.record.place, x.record.by)]
    return seen[:MOST_FOUND]


async def recent_minutes(app: App, visible: Visibility, count: int) -> list[MinutesRecord]:
    """The latest minutes of all channels, newest first."""
    found: list[MinutesRecord] = []
    for record in await records.latest(app.store, RECENT_AMONG):
        if len(found) < count and await visible.of_meeting(record.place, record.by):
            found.append(record)
    return found


async def open_actions(app: App, visible: Visibility, channel: str | None) -> list[OpenAction]:
    """A channel's open actions or, with no channel, the caller's own. By due date."""
    await filing.catch_up(app.store)
    listed, me = await records.with_open_actions(app.store), visible.caller.person.id
    all_minutes = await records.load(app.store, [x for x in listed if channel in (None, listed[x])])
    found = [
        OpenAction(action, record)
        for record in all_minutes
        for action in record.actions
        if channel or (action.owner and action.owner.id == me)
        if await visible.of_meeting(record.place, record.by)
    ]

    def urgency(each: OpenAction) -> tuple[float, float]:
        return due_time(each.action.due, "UTC") if each.action.due else math.inf, -each.minutes.time

    return sorted(found, key=urgency)


async def live_meetings(app: App, visible: Visibility, channel: str | None = None) -> list[Log]:
    """The meetings of a channel, or of all, that run or wait for someone. Oldest first."""
    return sorted([x async for x in _live(app, visible, channel)], key=lambda x: x.entries[0].time)


async def waiting_for(app: App, visible: Visibility) -> list[tuple[Log, Request]]:
    """The approvals, reviews and questions that the caller can answer, in every channel."""
    return [
        (log, request)
        for log in await live_meetings(app, visible)
        for request in pending_requests(log.state)
        if request.is_in_inbox and await requests.waits_for(app, visible.caller, request)
    ]


async def _live(app: App, visible: Visibility, channel: str | None) -> AsyncIterator[Log]:
    await filing.catch_up(app.store)
    platform = visible.caller.place.platform
    for conversation, where in (await records.live(app.store)).items():
        if channel in (None, where) and where.startswith(f"{platform}:"):
            log = await app.store.log(conversation)
            if log.length and await visible.of_meeting(log.state.place, log.state.start.by):
                yield log
