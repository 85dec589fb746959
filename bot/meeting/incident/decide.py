"""What alerts, responders and timers do to an incident."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import RefusedError
from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import rank
from bot.meeting.state import State
from bot.meeting.tools.blocked_writes import RESOLVED
from bot.meeting.values import ALERT, Alert, Person


def note_alerts(state: State, alerts: Sequence[Alert], now: float) -> list[e.Event]:
    """Records what is new in these alerts. Once all have resolved, waiting writes are withdrawn."""
    incident, known = state.incident, state.incident.alerts
    news = sorted((alert for alert in alerts if _is_news(alert, known.get(alert.id))), key=rank)
    was_called_over = bool(state.ending and incident.has_recovered)
    if not news:
        if not (firing := [alert for alert in alerts if alert.is_firing]):
            return []
        return [e.AlertsRepeated(min(firing, key=rank).title, len(firing), now, was_called_over)]
    fired = [alert for alert in news if alert.is_firing]
    was_critical = any(alert.critical for alert in known.values())
    is_worse = any(was_called_over or (alert.critical and not was_critical) for alert in fired)
    stored = (a if a.is_firing else Alert(a.id, a.title, "", "resolved", a.name) for a in news)
    alerted = e.Alerted(tuple(stored), incident.is_list, now, is_worse)
    if fired or len(news) < len(incident.firing):
        return [alerted]
    waiting = (each for each in state.unfinished if each.call.write and not each.began)
    return [
        alerted,
        *(
            e.ToolFinished(each.id, "cancelled", RESOLVED, None, "resolved", now)
            for each in waiting
        ),
        *([e.WaitEnded()] if incident.wait else []),
    ]


def acknowledge(state: State, by: Person, now: float) -> list[e.Event]:
    """Gives the incident to this person, even if someone else had it."""
    if not state.incident.opened:
        raise RefusedError("This thread has no incident to acknowledge.")
    return [] if state.incident.holder == by else [e.Acknowledged(by, now)]


def acknowledge_by_acting(state: State, by: Person, now: float) -> list[e.Event]:
    """Whoever first answers a card or starts the meeting has taken the incident."""
    incident = state.incident
    is_free = incident.opened and not (incident.holder or incident.is_resolved)
    return [e.Acknowledged(by, now)] if is_free and by.platform != ALERT else []


def resolve(state: State, by: Person, now: float) -> list[e.Event]:
    """Takes a person's word that every alert has resolved. The next one opens a new incident."""
    if not (state.incident.opened and state.incident.firing):
        raise RefusedError("No alert is firing in this thread.")
    resolved = [replace(alert, status="resolved") for alert in state.incident.firing]
    noted = e.RemarkAdded(f"{by.name} marked this incident as resolved.")
    return [*acknowledge_by_acting(state, by, now), noted, *note_alerts(state, resolved, now)]


def start_held_incident(state: State, by: Person, now: float) -> list[e.Event]:
    """Starts the meeting that the cap kept from starting."""
    if not state.is_held:
        raise RefusedError("This meeting has already started.")
    return [*acknowledge_by_acting(state, by, now), e.Reopened(by, state.rounds)]


def check_now(state: State) -> list[e.Event]:
    """Ends the wait for the metrics to move."""
    if not state.incident.wait:
        raise RefusedError("The wait is already over.")
    return [e.WaitEnded()]


def timers(state: State, now: float = 0) -> list[tuple[float, e.Event]]:
    """When each of the incident's timers runs out, and its event if that happens `now`."""
    incident, opened, found = state.incident, state.incident.opened, []
    is_settled = incident.holder or incident.escalated or incident.is_resolved
    if opened and opened.escalate_seconds and not is_settled:
        found.append((opened.time + opened.escalate_seconds, e.IncidentEscalated(now)))
    return [*found, *([(incident.wait.until, e.WaitEnded())] if incident.wait else [])]


def _is_news(alert: Alert, before: Alert | None) -> bool:
    if not (before and before.is_firing):
        return alert.is_firing
    # An alert that format 1 stored has no severity, which is no change.
    has_changed = before.severity not in ("", alert.severity) or alert.critical > before.critical
    return has_changed or not alert.is_firing
