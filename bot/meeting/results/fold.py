"""How the minutes, their corrections and changes to actions alter the state."""

from itertools import takewhile

from bot.base_models import replace
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ActionItem
from bot.meeting.state_parts import History, Results
from bot.text import normalize

ResultEvent = (
    e.MinutesWritten | e.MinutesCorrected | e.MinutesRecalled | e.ActionChanged | e.ActionFellDue
)


def apply(state: State, event: ResultEvent) -> State:
    """The state after one of these events."""
    results = state.results
    match event:
        case e.MinutesWritten(report=report):
            incident = replace(state.incident, report=report or state.incident.report)
            return replace(state, minutes_due=False).updated(
                incident, _with_minutes(results, event)
            )
        case e.MinutesCorrected():
            return state.updated(replace(results, versions=(*results.versions, event)))
        case e.MinutesRecalled():
            return state.updated(_before_cues(state.history, event))
        case e.ActionChanged(number):
            action = _changed(results.actions[number - 1], event)
        case e.ActionFellDue(number):
            action = replace(results.actions[number - 1], reminded=True)
    actions = tuple(action if each.number == number else each for each in results.actions)
    return state.updated(replace(results, actions=actions))


def _with_minutes(results: Results, event: e.MinutesWritten) -> Results:
    """Newer minutes replace the earlier ones' actions, unless someone has taken those."""
    results = replace(results, versions=(*results.versions, event))
    if not event.actions:
        return results
    listed = {normalize(point.text): point for point in event.actions}
    actions = []
    for action in results.actions:
        again = None if action.status == "replaced" else listed.pop(normalize(action.text), None)
        is_untouched = action.status == "open" and not action.owner
        actions.append(replace(action, status="replaced") if is_untouched and not again else action)
    for point in listed.values():
        actions.append(ActionItem(len(actions) + 1, point.text, point.who, point.due, event.time))
    return replace(results, actions=tuple(actions), listed_in=len(results.versions) - 1)


def _changed(action: ActionItem, change: e.ActionChanged) -> ActionItem:
    if change.due not in (None, action.due):
        action = replace(action, due=change.due or "", reminded=False)
    if change.status:
        closed_by = None if change.status == "open" else change.by
        action = replace(action, status=change.status, closed_by=closed_by)
    return replace(action, owner=change.owner or action.owner)


def _before_cues(history: History, event: e.MinutesRecalled) -> History:
    """It goes ahead of the cues that nobody has been sent yet, so that a prompt ends on its cue."""
    cues = list(takewhile(lambda item: isinstance(item, e.TurnOpened), reversed(history.items)))
    history = replace(history, items=history.items[: len(history.items) - len(cues)]).plus(event)
    return replace(history, items=(*history.items, *reversed(cues)))
