"""A notice says why a run did not start. It is a conversation, and is posted like any other."""

from bot import clock
from bot.meeting import events as e
from bot.meeting.values import Reason
from bot.meeting_setup import place_named
from bot.schedules.stored import Schedule
from bot.spaces.templates import Role, Space
from bot.storage.log import Log
from bot.storage.tasks import Task

QUIET_SECONDS = 22 * 3600  # a daily run is reported each day, also when the clocks change

# Holds the notices, since the schedule's own space may be what is wrong.
STAND_IN = Space(name="(schedules)", roles=(Role(name="Nobody", system_prompt="Say nothing."),))


def notice(schedule: Schedule, reason: Reason, why: str, seen: int) -> tuple[Task, list[e.Event]]:
    """The task and the events of a notice."""
    place = place_named(schedule.entry.channel)
    return Task.of(place.channel_id, STAND_IN), [
        e.Started(place, schedule.by, why, STAND_IN, 0, seen=seen, unattended=True),
        *([e.ThreadWanted((), why)] if place.in_chat else []),
        e.Ended(reason, why),
    ]


def notice_in(log: Log) -> str | None:
    """The text of the notice, or None if this conversation is a real meeting."""
    start = log.state.start
    return start.topic if start.unattended and start.space.name == STAND_IN.name else None


def was_reported(last: Log | None, why: str) -> bool:
    """Whether the last run was a recent notice with the same text."""
    return bool(
        last
        and last.length
        and notice_in(last) == why
        and clock.now() - last.entries[0].time < QUIET_SECONDS
    )
