"""What happens when time runs out, or people don't answer. No timer ever approves anything."""

from bot.meeting import events as e
from bot.meeting import reviews
from bot.meeting.endings import close
from bot.meeting.state import State, Use

REMINDERS = 3


def deadline(state: State) -> float | None:
    """When the meeting has to be looked at again, even if nothing happens."""
    times = [time for use in state.uses if use.awaits_approval for time, _ in _ahead(use)]
    return min(filter(None, [*times, _review_deadline(state), _time_limit(state)]), default=None)


def tick(state: State, now: float) -> list[e.Event]:
    if (limit := _time_limit(state)) and limit <= now:
        return close(state, "time_limit")
    events: list[e.Event] = []
    for use in state.uses:
        due = [event for time, event in _ahead(use) if time <= now and use.awaits_approval]
        if ends := [event for event in due if isinstance(event, e.ToolFinished)]:
            events += ends
        else:  # after downtime, one reminder stands for all that were missed
            events += {type(event): event for event in due}.values()
    review = _review_deadline(state)
    return events or (reviews.timed_out(state) if review and review <= now else [])


def has_expired(use: Use, now: float) -> bool:
    return 0 < use.call.timing.expire <= now - use.since


def _ahead(use: Use) -> list[tuple[float, e.Event]]:
    timing = use.call.timing
    waits: list[tuple[float, e.Event]] = [
        *(
            (timing.remind * n, e.Reminded(use.id, n))
            for n in range(use.reminders + 1, REMINDERS + 1)
        ),
        (0 if use.escalated else timing.escalate, e.Escalated(use.id)),
        (timing.expire, e.ToolFinished(use.id, "expired")),
    ]
    return [(use.since + wait, event) for wait, event in waits if wait]


def _time_limit(state: State) -> float | None:
    seconds, over = state.space.limits.seconds, state.ending or state.closing or state.aside
    return state.since + seconds if seconds and state.since and not over else None


def _review_deadline(state: State) -> float | None:
    referred = state.reviews[-1].referred if state.phase == "review" else None
    return referred.deadline if referred else None
