"""Opens a schedule's run, once, whichever processes try.

Nothing is stored between deciding and opening. The opening succeeds only if the schedule's latest
run is still the one that the decision saw, and the schedule stays due until someone has moved it
on from that run's log. So a process can die or stall at any point.
"""

from dataclasses import replace

import structlog

from bot import clock
from bot.errors import UserError
from bot.meeting import events as e
from bot.meeting.decide import with_consequences
from bot.meeting.fold import begin
from bot.meeting.steps import is_busy
from bot.meeting.values import Reason
from bot.meeting.waits import phase
from bot.meeting_setup import place_named, plan, task_for, with_length
from bot.project import Project
from bot.project.config.cron import next_time
from bot.schedules import triggers
from bot.schedules.notices import notice, was_reported
from bot.schedules.stored import Schedule, load, swap
from bot.storage.log import Log
from bot.storage.saved_spaces import project_in
from bot.storage.store import Store
from bot.storage.tasks import Task
from bot.text import shorten

logger = structlog.get_logger()

LISTED_SECONDS = 24 * 3600  # how long one that ran once stays in the list


async def fire_if_due(project: Project, store: Store, key: str) -> Log | None:
    """Fires the schedule if it is due. Returns its last run, if it has to wait for that."""
    schedule, stored = await load(store, key)
    if not schedule or schedule.paused_by:
        return None
    last = await store.log_in(schedule.home)
    if last and last.length and last.entries[0].time != schedule.last:
        await swap(store, key, stored, _after(schedule, last))
    elif schedule.next and schedule.next > clock.now():
        return None
    elif schedule.is_over:
        await swap(store, key, stored, None)
    elif last and is_running(last):
        return last
    else:
        await swap(store, key, stored, await _fire(project, store, schedule, last))
    return None


def is_running(log: Log) -> bool:
    """Whether a run is busy. One that waits for a person is not, and delays no later run."""
    return bool(log.length) and (is_busy(log.state) or phase(log.state) == "posting")


def _after(schedule: Schedule, run: Log) -> Schedule:
    opened = run.entries[0].time
    return _advanced(schedule, opened, run.state.start.seen).but(last=opened)


def _advanced(schedule: Schedule, since: float, seen: int) -> Schedule:
    """The schedule, advanced past all that was due by `since`. Missed times are skipped."""
    entry = schedule.entry
    if entry.cron:
        upcoming = next_time(entry.cron, entry.time_zone, since)
        return schedule.but(next=max(upcoming, schedule.next or 0))
    if entry.on_change:
        return schedule.but(seen=max(seen, schedule.seen))
    return schedule.but(next=None if schedule.from_config else since + LISTED_SECONDS)


async def _fire(project: Project, store: Store, schedule: Schedule, last: Log | None) -> Schedule:
    """Returns the schedule as it should now be stored."""
    changes = await triggers.changes_of(store, schedule.task) if schedule.task else []
    seen = changes[-1].version if changes else 0
    try:
        opening = await _opening(project, store, schedule, changes)
    except UserError as error:
        why = _explained(project, schedule, error)
        logger.warning(why, channel=schedule.entry.channel)
        reason: Reason = "stopped" if isinstance(error, triggers.ChainTooLongError) else "failed"
        opening = None if was_reported(last, why) else notice(schedule, reason, why, seen)
    if not opening:
        return _advanced(schedule, clock.now(), seen)
    task, events = opening
    run = await store.open(task, schedule.home, events, after=last)
    return _after(schedule, run) if run else schedule


async def _opening(
    project: Project, store: Store, schedule: Schedule, changes: list[e.VariableSet]
) -> tuple[Task, list[e.Event]] | None:
    """The task and the first events of a run, or None if no change fires the trigger."""
    entry, cause = schedule.entry, None
    if entry.on_change and not any(triggers.is_new_change(schedule, each) for each in changes):
        return None
    place = place_named(entry.channel)
    space = (await project_in(project, store, place)).spaces.get(entry.space)
    if entry.on_change and not (cause := triggers.cause(schedule, space, changes)):
        return None
    lengthened = with_length(space, entry.rounds, entry.until)
    planned = plan(project, lengthened, place, schedule.by, entry.topic, values=entry.variables)
    depth = cause.depth + 1 if cause else 0
    started = replace(await planned.opening(store), unattended=True, depth=depth)
    because = f", as {cause.by.name} changed {cause.key}" if cause else ""
    events: list[e.Event] = [
        started,
        *([e.ThreadWanted((), started.topic)] if place.in_chat else []),
        e.RemarkAdded(f"Started by the schedule '{schedule.name}'{because}."),
        *map(e.RemarkAdded, project.spaces.bad_edits(space.name)),
    ]
    return task_for(space, place), with_consequences(begin(started), events, 0)


def _explained(project: Project, schedule: Schedule, error: UserError) -> str:
    why = project.public_error(str(error))
    return f"The schedule '{schedule.name}' did not start. {shorten(why, 600)}"
