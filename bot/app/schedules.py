"""Listing a channel's schedules. Admins also make, pause, resume and remove them."""

import hashlib
import secrets
from collections.abc import Mapping
from functools import partial

from pydantic import ValidationError

from bot.app.application import App
from bot.app.permissions import Caller, require_admin
from bot.errors import UserError
from bot.meeting.values import Person, Place
from bot.project import Project
from bot.project.checks.schedules import schedule_faults
from bot.project.config.schedules import ScheduleEntry, schedule_name
from bot.schedules.from_config import in_config, with_next_firing
from bot.schedules.listing import ScheduleSummary
from bot.schedules.stored import Schedule, change, every_schedule
from bot.spaces.variables import read_values
from bot.text import normalize, suggest

__all__ = ["ScheduleSummary"]

MOST_IN_A_CHANNEL = 50


def entry_for(
    project: Project,
    place: Place,
    space: str,
    *,
    assignments: list[str],
    fields: Mapping[str, object],
) -> ScheduleEntry:
    """An entry from what a person typed, checked as the config's entries are."""
    if place.direct:
        raise UserError("A schedule belongs to a channel. Make it in one, not in a direct message.")
    template, hide = project.spaces.get(space), project.secrets.hide
    given = {name: hide(v) if isinstance(v, str) else v for name, v in fields.items()}
    given["variables"] = read_values(template, list(map(hide, assignments)))
    try:
        entry = ScheduleEntry.model_validate(
            given | {"channel": place.channel_id, "space": template.name}
        )
    except ValidationError as error:
        first = error.errors()[0]
        why = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg'].lower()}"
        raise UserError(f"That can't be scheduled: {why}.") from None
    for _, fault in schedule_faults(entry, template):
        raise UserError(fault)
    return entry


async def add(
    app: App, caller: Caller, entry: ScheduleEntry, *, name: str | None, once: str
) -> ScheduleSummary:
    """Makes a schedule. Of requests with the same `once`, one counts."""
    await require_admin(app.project, caller)
    own_id = hashlib.sha256(f"{entry.channel} {once}".encode()).hexdigest()[:16]
    try:
        name = schedule_name(name or own_id[:6])
    except ValueError as error:
        raise UserError(f"That can't be scheduled: {error}.") from None
    others = [each for each in await _in_channel(app, entry.channel) if each.id != own_id]
    taken = UserError(f"There is already a schedule '{name}' here. Remove it, or use another name.")
    if any(normalize(each.name) == normalize(name) for each in others):
        raise taken
    if sum(not each.is_over for each in others) >= MOST_IN_A_CHANNEL:
        raise UserError(f"A channel holds up to {MOST_IN_A_CHANNEL} schedules. Remove one.")
    new = Schedule(id=own_id, name=name, entry=entry, by=caller.person)
    new = await with_next_firing(app.project, app.store, new)
    stored = await change(app.store, new.key, lambda old: old or new)
    if not stored or stored.id != own_id:
        raise taken
    return await ScheduleSummary.of(app.store, stored)


async def listed(app: App, place: Place) -> list[ScheduleSummary]:
    """The channel's schedules."""
    schedules = await _in_channel(app, place.channel_id)
    return [await ScheduleSummary.of(app.store, each) for each in schedules]


async def channels(app: App) -> set[str]:
    """The channels that have schedules."""
    schedules = (*await every_schedule(app.store), *in_config(app.project))
    return {each.entry.channel for each in schedules}


async def pause(app: App, caller: Caller, name: str) -> None:
    """Keeps a schedule from firing. A meeting that it has started goes on."""
    for found in await _to_change(app, caller, name):
        if found.is_over:
            raise UserError(f"'{found.name}' has already started. Pause or stop its meeting.")
        unstored = None if found.id else found.but(id=secrets.token_hex(8))
        await change(app.store, found.key, partial(_paused, caller.person, unstored))


async def resume(app: App, caller: Caller, name: str) -> None:
    """Has a paused schedule fire for what comes from now on."""
    for found in await _to_change(app, caller, name):
        fresh = await with_next_firing(app.project, app.store, found)
        await change(app.store, found.key, partial(_resumed, fresh))


async def remove(app: App, caller: Caller, name: str) -> None:
    """Removes a schedule that a person made."""
    made = [each for each in await _to_change(app, caller, name) if not each.from_config]
    if not made:
        raise UserError(f"'{name}' is from greenroom.yaml. Remove it there, or pause it.")
    await change(app.store, made[0].key, lambda _: None)


async def _in_channel(app: App, channel: str) -> list[Schedule]:
    """With those of the config that no worker has stored yet."""
    stored = {each.key: each for each in await every_schedule(app.store, channel)}
    written = {each.key: each for each in in_config(app.project) if each.entry.channel == channel}
    return [each for _, each in sorted((written | stored).items())]


async def _to_change(app: App, caller: Caller, name: str) -> list[Schedule]:
    await require_admin(app.project, caller)
    here = await _in_channel(app, caller.place.channel_id)
    if found := [each for each in here if normalize(each.name) == normalize(name)]:
        return found
    fix = suggest(name, (each.name for each in here))
    raise UserError(f"There is no schedule '{name}' here. {fix}")


def _paused(by: Person, unstored: Schedule | None, old: Schedule | None) -> Schedule | None:
    schedule = old or unstored
    return schedule and schedule.but(paused_by=schedule.paused_by or by)


def _resumed(fresh: Schedule, old: Schedule | None) -> Schedule | None:
    if not (old and old.paused_by):
        return old
    return old.but(paused_by=None, next=fresh.next, task=fresh.task, seen=fresh.seen)
