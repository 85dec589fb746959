"""How each event changes an incident."""

from typing import assert_never

from bot.base_models import replace
from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import rank
from bot.meeting.state import State
from bot.meeting.state_parts import Incident

IncidentEvent = (
    e.IncidentOpened
    | e.Alerted
    | e.AlertsRepeated
    | e.Acknowledged
    | e.IncidentEscalated
    | e.RunbookRead
    | e.WaitBegan
    | e.WaitEnded
    | e.RecoveryAssessed
)


def apply(state: State, event: IncidentEvent) -> State:
    """The state after one event."""
    incident = state.incident
    match event:
        case e.IncidentOpened():
            return state.updated(replace(incident, opened=event))
        case e.Alerted():
            return _alerted(state, event)
        case e.AlertsRepeated():
            return state.updated(_heard(incident, event))
        case e.Acknowledged():
            everyone = (*incident.acknowledgements, event)
            return state.updated(replace(incident, acknowledgements=everyone))
        case e.IncidentEscalated():
            return state.updated(replace(incident, escalated=event))
        case e.RunbookRead():
            incident = replace(incident, runbooks=(*incident.runbooks, event))
            return state.updated(incident, state.history.plus(event))
        case e.WaitBegan(use=use):
            incident = replace(incident, wait=event, waited_for=use, assessed=None)
            return state.updated(replace(incident, verify_from=len(state.turns.all)))
        case e.WaitEnded():
            return state.updated(replace(incident, wait=None))
        case e.RecoveryAssessed():
            last_reading = max((x.end.time or 0 for x in state.executions if x.end), default=0)
            judged = () if incident.is_resolved else ((last_reading, event.recovered),)
            checks = (*incident.checks, *judged)
            incident = replace(incident, verify_from=None, assessed=event, checks=checks)
            return state.updated(incident, replace(state.turns, unreadable=0))
        case _:
            assert_never(event)


def _heard(incident: Incident, event: e.Alerted | e.AlertsRepeated) -> Incident:
    is_disproved = event.page and incident.assessed
    assessed = e.RecoveryAssessed(False) if is_disproved else incident.assessed
    return replace(incident, heard_at=event.time, assessed=assessed)


def _alerted(state: State, event: e.Alerted) -> State:
    known = dict(state.incident.alerts)
    is_list = state.incident.is_list if known else event.listed
    for alert in event.alerts:  # a resolution has no details of its own
        before = None if alert.is_firing else known.get(alert.id)
        known[alert.id] = replace(before, status="resolved") if before else alert
    is_resolved = not any(alert.is_firing for alert in known.values())
    is_news = any(alert.status != "repeated" for alert in event.alerts)  # format 1 kept repeats
    return state.updated(
        replace(
            _heard(state.incident, event),
            is_list=is_list,
            alerts={alert.id: alert for alert in sorted(known.values(), key=rank)},
            resolved_at=event.time if is_resolved else None,
        ),
        replace(state.blocked_writes, alerts_resolved=is_resolved),
        state.history.plus(event) if is_news else state.history,
    )
