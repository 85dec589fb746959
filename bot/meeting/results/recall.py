"""When a meeting looks for earlier minutes, and which of them it takes in."""

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Turn

MOST_ALERTS = 5


def subject(state: State, turn: Turn) -> str:
    """What to look earlier minutes up by, before this turn's call. Empty if nothing is new."""
    if not state.space.recall or state.start.experiment:
        return ""
    if turn.cue == "answer" and state.inbox.questions:
        return state.inbox.questions[0].text
    return "" if state.turns.spoken or state.executions else about(state)


def about(state: State) -> str:
    """A meeting's topic, and the names of its most severe alerts."""
    alerts = list(state.incident.alerts.values())[:MOST_ALERTS]
    return "\n".join([*(alert.name or alert.title for alert in alerts), state.start.topic])


def add_minutes(state: State, command: c.RecallMinutes) -> list[e.Event]:
    """Adds those of the meetings that the agents have not been told of in the same words."""
    recalls = (item for item in state.history.items if isinstance(item, e.MinutesRecalled))
    known = {meeting for each in recalls for meeting in each.meetings}
    new = tuple(meeting for meeting in command.meetings if meeting not in known)
    return [e.MinutesRecalled(new)] if new and not state.ending else []
