"""What happened in an incident, and when. It comes from the log, never from a model."""

from collections.abc import Callable, Iterator

from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import by_name
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.tools.evidence import OUTCOMES, shown_result
from bot.meeting.values import Person
from bot.text import clock, shorten
from bot.translation import Translator

MOST_ALERT_LINES = 6

Moment = tuple[float, str]
Naming = Callable[[Person], str]


def timeline(
    state: State, until: float, tr: Translator, name: Naming = lambda person: person.name
) -> list[str]:
    """A line for each thing that had happened by then, oldest first."""
    moments = [*_of_alerts(state, tr), *_of_people(state, tr, name)]
    for write in (each for each in state.executions if each.call.write):
        moments += _of_write(write, tr, name)
    good, bad = tr("A check showed a recovery"), tr("A check showed no recovery")
    moments += ((time, good if recovered else bad) for time, recovered in state.incident.checks)
    past = sorted((each for each in moments if 0 < each[0] <= until), key=lambda each: each[0])
    return [f"{clock(time, state.start.zone, since=past[0][0])} {what}" for time, what in past]


def _of_alerts(state: State, tr: Translator) -> Iterator[Moment]:
    news = [item for item in state.history.items if isinstance(item, e.Alerted)]
    fired = [(each.time, [alert for alert in each.alerts if alert.is_firing]) for each in news]
    for time, alerts in [each for each in fired if each[1]][:MOST_ALERT_LINES]:
        yield time, tr("Fired: {alerts}", alerts=by_name(alerts, 4))
    early = (each for each in news if each.time != state.incident.resolved_at)
    ended = [(each.time, [alert for alert in each.alerts if not alert.is_firing]) for each in early]
    for time, alerts in [each for each in ended if each[1]][:MOST_ALERT_LINES]:
        yield time, tr("Stopped firing: {alerts}", alerts=by_name(alerts, 4))
    if resolved_at := state.incident.resolved_at:
        yield resolved_at, tr("Resolved")


def _of_people(state: State, tr: Translator, name: Naming) -> Iterator[Moment]:
    incident = state.incident
    if not incident.opened:
        yield state.start.time, tr("Reported by {name}", name=name(state.start.by))
    if incident.escalated:
        yield incident.escalated.time, tr("Escalated, as nobody had acknowledged it")
    for each in incident.acknowledgements:
        yield each.time, tr("Acknowledged by {name}", name=name(each.by))


def _of_write(write: ToolExecution, tr: Translator, name: Naming) -> Iterator[Moment]:
    tool, end = write.call.tool, write.end
    call = f"{tool} {shorten(write.call.arguments, 120)}"
    if write.reissued:
        yield write.since, tr("Proposed by {name}: {call}", name=name(write.reissued.by), call=call)
    else:
        yield write.since, tr("Proposed: {call}", call=call)
    for vote in write.votes:
        yield vote.time, tr("Approved by {name}", name=name(vote.by))
    if not (end and end.time):
        return
    why = f": {shorten(shown_result(end, tr), 150)}" if end.result else ""
    if end.outcome == "ok":
        yield end.time, tr("Ran {tool}", tool=tool)
    elif end.by:
        yield end.time, tr("Denied by {name}", name=name(end.by)) + why
    else:
        yield end.time, tr(OUTCOMES[end.outcome]).capitalize() + why
