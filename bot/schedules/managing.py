"""Making, pausing, resuming and removing schedules, and taking them from the config."""

import hashlib
import secrets
import time
from contextlib import suppress
from functools import partial

from pydantic import ValidationError

from bot.errors import UserError
from bot.meeting.values import Person, Place
from bot.project import Project
from bot.project.checks.schedules import schedule_faults
from bot.project.config.cron import next_time
from bot.project.config.schedules import ScheduleEntry, schedule_name
from bot.schedules.notices import STAND_IN
from bot.schedules.stored import SCHEDULE, Schedule, change, every_schedule
from bot.spaces.variables import read_values
from bot.storage import variables
from bot.storage.store import Store
from bot.storage.tasks import Task
from bot.text import normalize, suggest

MOST_IN_A_CHANNEL = 50


def entry_for(
    project: Project, place: Place, space: str, assignments: list[str], **fields: object
) -> ScheduleEntry:
    """From what a person typed, checked as the config's entries are."""
    if place.direct:
        raise UserError("A schedule belongs to a channel. Make it in one, not in a direct message.")
    template, hide = project.space(space)[0], project.secrets.hide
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
    project: Project, store: Store, entry: ScheduleEntry, by: Person, name: str | None, once: str
) -> Schedule:
    """Of requests with the same `once`, one counts."""
    own_id = hashlib.sha256(f"{entry.channel} {once}".encode()).hexdigest()[:16]
    try:
        name = schedule_name(name or own_id[:6])
    except ValueError as error:
        raise UserError(f"That can't be scheduled: {error}.") from None
    others = [each for each in await listed(project, store, entry.channel) if each.id != own_id]
    taken = UserError(f"There is already a schedule '{name}' here. Remove it, or use another name.")
    if any(normalize(each.name) == normalize(name) for each in others):
        raise taken
    if sum(not each.is_over for each in others) >= MOST_IN_A_CHANNEL:
        raise UserError(f"A channel holds up to {MOST_IN_A_CHANNEL} schedules. Remove one.")
    new = await _armed(project, store, Schedule(id=own_id, name=name, entry=entry, by=by))
    stored = await change(store, new.key, lambda old: old or new)
    if not stored or stored.id != own_id:
        raise taken
    return stored


async def listed(project: Project, store: Store, channel: str) -> list[Schedule]:
    """With those of the config that no worker has taken up yet, which have no `id`."""
    stored = {each.key: each for each in await every_schedule(store, channel)}
    written = {each.key: each for each in _in_config(project) if each.entry.channel == channel}
    return [each for _, each in sorted((written | stored).items())]


async def pause(project: Project, store: Store, channel: str, name: str, by: Person) -> None:
    for found in await _named(project, store, channel, name):
        if found.is_over:
            raise UserError(f"'{found.name}' has already started. Pause or stop its meeting.")
        unstored = None if found.id else found.but(id=secrets.token_hex(8))
        await change(store, found.key, partial(_paused, by, unstored))


async def resume(project: Project, store: Store, channel: str, name: str) -> None:
    for found in await _named(project, store, channel, name):
        await change(store, found.key, partial(_resumed, await _armed(project, store, found)))


async def remove(project: Project, store: Store, channel: str, name: str) -> None:
    made = [each for each in await _named(project, store, channel, name) if not each.from_config]
    if not made:
        raise UserError(f"'{name}' is from greenroom.yaml. Remove it there, or pause it.")
    await change(store, made[0].key, lambda _: None)


async def follow_config(project: Project, store: Store) -> None:
    written = {each.key: each for each in _in_config(project)}
    for key, each in written.items():
        fresh = await _armed(project, store, each.but(id=secrets.token_hex(8)))
        await change(store, key, partial(_edited, fresh))
    for each in await every_schedule(store):
        if each.from_config and each.key not in written:
            await change(store, each.key, lambda _: None)


def _in_config(project: Project) -> list[Schedule]:
    return [
        Schedule(id="", name=name, entry=entry, by=Person(f"{SCHEDULE}:{name}", f"Schedule {name}"))
        for name, entry in project.config.schedules.items()
    ]


async def _named(project: Project, store: Store, channel: str, name: str) -> list[Schedule]:
    here = await listed(project, store, channel)
    if found := [each for each in here if normalize(each.name) == normalize(name)]:
        return found
    fix = suggest(name, (each.name for each in here))
    raise UserError(f"There is no schedule '{name}' here. {fix}")


async def _armed(project: Project, store: Store, schedule: Schedule) -> Schedule:
    """Set to fire for what comes from now on."""
    entry, now = schedule.entry, time.time()
    if not entry.on_change:
        due = next_time(entry.cron, entry.time_zone, now) if entry.cron else now
        return schedule.but(next=due)
    space = STAND_IN.model_copy(update={"name": entry.space})
    with suppress(UserError):  # a firing will say what is wrong with it
        space = project.space(entry.space)[0]
    task = Task.of(entry.channel, space).id
    changes = (await variables.latest(store, task)).values()
    return schedule.but(task=task, seen=max((each.version for each in changes), default=0))


def _paused(by: Person, unstored: Schedule | None, old: Schedule | None) -> Schedule | None:
    schedule = old or unstored
    return schedule and schedule.but(paused_by=schedule.paused_by or by)


def _resumed(armed: Schedule, old: Schedule | None) -> Schedule | None:
    if not (old and old.paused_by):
        return old
    return old.but(paused_by=None, next=armed.next, task=armed.task, seen=armed.seen)


def _edited(fresh: Schedule, old: Schedule | None) -> Schedule:
    """It keeps its place unless the edit changes when it fires, so a restart loses no run."""
    if not old:
        return fresh
    if _timing(old) == _timing(fresh):
        return old.but(name=fresh.name, entry=fresh.entry)
    kept = {} if fresh.entry.now else {"id": old.id, "last": old.last}
    return fresh.but(paused_by=old.paused_by, **kept)


def _timing(schedule: Schedule) -> object:
    entry = schedule.entry
    return entry.cron, entry.cron and entry.time_zone, entry.on_change, schedule.task
