"""Takes schedules from the config, and sets a schedule to fire."""

import secrets
from contextlib import suppress
from functools import partial

from bot import clock
from bot.errors import UserError
from bot.meeting.values import Person
from bot.project import Project
from bot.project.config.cron import next_time
from bot.schedules.notices import STAND_IN
from bot.schedules.stored import SCHEDULE, Schedule, change, every_schedule
from bot.storage import variables
from bot.storage.store import Store
from bot.storage.tasks import Task


async def follow_config(project: Project, store: Store) -> None:
    """Makes the stored schedules of the config match the config."""
    written = {each.key: each for each in in_config(project)}
    for key, each in written.items():
        fresh = await with_next_firing(project, store, each.but(id=secrets.token_hex(8)))
        await change(store, key, partial(_edited, fresh))
    for each in await every_schedule(store):
        if each.from_config and each.key not in written:
            await change(store, each.key, lambda _: None)


def in_config(project: Project) -> list[Schedule]:
    """The config's schedules. They have no `id` until a worker has stored them."""
    return [
        Schedule(id="", name=name, entry=entry, by=Person(f"{SCHEDULE}:{name}", f"Schedule {name}"))
        for name, entry in project.config.schedules.items()
    ]


async def with_next_firing(project: Project, store: Store, schedule: Schedule) -> Schedule:
    """The schedule, set to fire at its next time or at the next change from now on."""
    entry, now = schedule.entry, clock.now()
    if not entry.on_change:
        due = next_time(entry.cron, entry.time_zone, now) if entry.cron else now
        return schedule.but(next=due)
    space = STAND_IN.model_copy(update={"name": entry.space})
    with suppress(UserError):  # a firing will say what is wrong with it
        space = project.spaces.get(entry.space)
    task = Task.of(entry.channel, space).id
    changes = (await variables.latest(store, task)).values()
    return schedule.but(task=task, seen=max((each.version for each in changes), default=0))


def _edited(fresh: Schedule, old: Schedule | None) -> Schedule:
    """Applies an edit. Unless its timing changed it keeps its next time, so no run is lost."""
    if not old:
        return fresh
    if _timing(old) == _timing(fresh):
        return old.but(name=fresh.name, entry=fresh.entry)
    kept = {} if fresh.entry.now else {"id": old.id, "last": old.last}
    return fresh.but(paused_by=old.paused_by, **kept)


def _timing(schedule: Schedule) -> object:
    entry = schedule.entry
    return entry.cron, entry.cron and entry.time_zone, entry.on_change, schedule.task
