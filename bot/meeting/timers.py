"""What happens when a meeting's time runs out, a wait is over, or people don't answer."""

from bot.meeting import events as e
from bot.meeting.endings import close
from bot.meeting.incident import decide as incident
from bot.meeting.state import State
from bot.meeting.waits import pending_requests


def deadline(state: State) -> float | None:
    """When the meeting's next timer runs out, if it has any."""
    times = [request.deadline() for request in pending_requests(state)]
    times += (time for time, _ in incident.timers(state))
    return min(filter(None, [*times, _time_limit(state)]), default=None)


def check_deadlines(state: State, now: float) -> list[e.Event]:
    """The events of the timers that have run out."""
    if (limit := _time_limit(state)) and limit <= now:
        return close(state, "time_limit")
    late = (each for each in pending_requests(state) if (due := each.deadline()) and due <= now)
    events = [event for request in late for event in request.on_deadline(now)]
    return [*(event for time, event in incident.timers(state, now) if time <= now), *events]


def _time_limit(state: State) -> float | None:
    seconds, over = state.space.limits.seconds, state.ending or state.closing or state.aside
    return state.running.since + seconds if seconds and state.running.since and not over else None
