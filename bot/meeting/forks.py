"""A new conversation that goes on from one turn of another."""

from collections.abc import Sequence

from bot.meeting import events as e
from bot.meeting.budget.fold import SpendEvent
from bot.meeting.decide import with_consequences
from bot.meeting.endings import more_rounds
from bot.meeting.fold import apply, begin, fold
from bot.meeting.modes import mode_of
from bot.meeting.state import State

# A fork starts with nothing spent and nothing approved, and is not paused.
APPROVALS = e.Approved | e.ApprovalLapsed | e.WriteBegan | e.Reminded | e.ApprovalEscalated
# It is no incident of its own, so it pages nobody.
PAGING = e.IncidentOpened | e.AlertsRepeated | e.Acknowledged | e.IncidentEscalated
NOT_INHERITED = (
    SpendEvent
    | APPROVALS
    | PAGING
    | e.PostmortemDrafted
    | e.Started
    | e.ThreadWanted
    | e.ThreadOpened
    | e.RemarkAdded
    | e.Paused
    | e.Resumed
)


def fork(
    started: e.Started,
    *,
    source: str,
    events: Sequence[e.Event],
    at: int,
    hint: str = "",
    now: float,
    given: Sequence[e.VariableSet] = (),
) -> list[e.Event]:
    """A fork's first events: a copy up to and including turn `at`. Copied writes never run."""
    state, inherited = begin(started), list[e.Event]()
    remaining = iter(events)
    for event in remaining:
        if not isinstance(event, NOT_INHERITED):
            inherited.append(event)
            state = apply(state, event)
        if len(state.turns.said) >= at and state.round:
            break
    own: list[e.Event] = [e.Forked(source, at)]
    if any(isinstance(event, e.WriteBegan) for event in remaining):
        own.append(
            e.RemarkAdded("The original ran writes after this turn. A fork does not undo them.")
        )
    own += [e.RulingGiven(breach.id, None, False) for breach in state.rules.awaiting_ruling]
    own += [change for change in given if _differs(state, change)]
    if state.variables.checklist:
        own.append(e.ChecklistChanged(started.by.name, state.variables.checklist, first=True))
    if hint:
        own.append(e.Replied(started.by, hint))
    own += [e.ToolFinished(execution.id, "cancelled") for execution in state.unfinished]
    state = fold(state, own)
    if state.aside:  # the turn answered a question after the end
        own.append(e.Ended(state.aside.reason, again=True))
    mode = mode_of(state.space)
    is_last_round = state.round >= state.rounds or state.turns.concluded
    is_over = state.aside or (is_last_round and not mode.speakers_left(state))
    closings = (each for each in with_consequences(state, [], now) if isinstance(each, e.Closing))
    if is_over or any(each.reason in ("completed", "stalled") for each in closings):
        own += more_rounds(state, started.by)
    return with_consequences(begin(started), [started, *inherited, *own], now)


def _differs(state: State, change: e.VariableSet) -> bool:
    """Whether a change among the turns that are kept has overwritten what the fork was given."""
    values = state.variables.private[change.role] if change.role else state.variables.shared
    return values.get(change.name) != change.value


def own_events(events: Sequence[e.Event]) -> Sequence[e.Event]:
    """The events of one log entry, without any that a fork copied."""
    forks = [index for index, event in enumerate(events) if isinstance(event, e.Forked)]
    return [events[0], *events[forks[-1] :]] if forks else events
