"""What happens when time runs out, or people don't answer. No timer ever approves anything."""

from bot.meeting import events as e
from bot.meeting.endings import close
from bot.meeting.state import State, ToolExecution
from bot.meeting.waits import review

REMINDERS = 3


def deadline(state: State) -> float | None:
    """When the meeting has to be looked at again, even if nothing happens."""
    times = [
        time
        for execution in state.uses
        if execution.awaits_approval
        for time, _ in _ahead(execution)
    ]
    return min(filter(None, [*times, _review_deadline(state), _time_limit(state)]), default=None)


def tick(state: State, now: float) -> list[e.Event]:
    if (limit := _time_limit(state)) and limit <= now:
        return close(state, "time_limit")
    events: list[e.Event] = []
    for execution in state.uses:
        due = [
            event for time, event in _ahead(execution) if time <= now and execution.awaits_approval
        ]
        if ends := [event for event in due if isinstance(event, e.ToolFinished)]:
            events += ends
        else:  # after downtime, one reminder stands for all that were missed
            events += {type(event): event for event in due}.values()
    due_at = _review_deadline(state)
    return events or (review.timed_out(state) if due_at and due_at <= now else [])


def has_expired(execution: ToolExecution, now: float) -> bool:
    return 0 < execution.call.timing.expire <= now - execution.since


def _ahead(execution: ToolExecution) -> list[tuple[float, e.Event]]:
    timing = execution.call.timing
    waits: list[tuple[float, e.Event]] = [
        *(
            (timing.remind * n, e.Reminded(execution.id, n))
            for n in range(execution.reminders + 1, REMINDERS + 1)
        ),
        (0 if execution.escalated else timing.escalate, e.Escalated(execution.id)),
        (timing.expire, e.ToolFinished(execution.id, "expired")),
    ]
    return [(execution.since + wait, event) for wait, event in waits if wait]


def _time_limit(state: State) -> float | None:
    seconds, over = state.space.limits.seconds, state.ending or state.closing or state.aside
    return state.since + seconds if seconds and state.since and not over else None


def _review_deadline(state: State) -> float | None:
    referred = state.reviews[-1].referred if state.phase == "review" else None
    return referred.deadline if referred else None
