"""How each event changes a tool call."""

from typing import assert_never

from bot.base_models import replace
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ServerInput, ToolExecution, ToolRound
from bot.meeting.tools import blocked_writes

ToolEvent = (
    e.ToolsWanted
    | e.Approved
    | e.ApprovalLapsed
    | e.Reminded
    | e.ApprovalEscalated
    | e.WriteReissued
    | e.VariableChangeAllowed
    | e.WriteBegan
    | e.InputWanted
    | e.InputGiven
    | e.ToolFinished
    | e.OutcomeChecked
)


def apply(state: State, event: ToolEvent) -> State:
    """The state after one event."""
    if isinstance(event, e.ToolsWanted):
        return _wanted(state, event)
    before = state.executions[event.use]
    match event:
        case e.Approved(enough=enough):
            return _with(state, replace(before, votes=(*before.votes, event), cleared=enough))
        case e.ApprovalLapsed(kept=kept):
            votes = tuple(vote for vote in before.votes if vote.by.id in kept)
            return _with(state, replace(before, votes=votes, cleared=False))
        case e.Reminded(count=count):
            return _with(state, replace(before, reminders=count))
        case e.ApprovalEscalated():
            return _with(state, replace(before, escalated=True))
        case e.WriteReissued():
            return _reissued(state, before, event)
        case e.VariableChangeAllowed():
            return _with(state, replace(before, passed=True))
        case e.WriteBegan():
            return _with(state, replace(before, began=True))
        case e.InputWanted():
            # A server that answers with a question has not made the write yet.
            inputs, began = (*before.inputs, ServerInput(event)), before.began and event.is_held
            return _with(state, replace(before, inputs=inputs, began=began))
        case e.InputGiven(number=number):
            inputs = tuple(
                replace(each, given=event) if each.wanted.number == number else each
                for each in before.inputs
            )
            return _with(state, replace(before, inputs=inputs))
        case e.ToolFinished():
            state = _with(state, replace(before, end=event))
            if event.images:
                images = {**dict.fromkeys(event.images, ""), **state.inbox.images}
                state = state.updated(replace(state.inbox, images=images))
            if event.outcome == "denied":
                state = blocked_writes.after_denial(state, event.use)
            batch = tuple(state.executions[number] for number in before.batch)
            is_over = all(each.end for each in batch)
            return state.updated(state.history.plus(ToolRound(batch))) if is_over else state
        case e.OutcomeChecked():
            return _with(state, replace(before, follow_up=event)).updated(state.history.plus(event))
        case _:
            assert_never(event)


def _wanted(state: State, event: e.ToolsWanted) -> State:
    inbox, progress = state.inbox, state.turns.open[event.turn]
    batch = tuple(range(event.first, event.first + len(event.calls)))
    new = (
        ToolExecution(
            id=number,
            turn=event.turn,
            batch=batch,
            call=call,
            reason=event.reason,
            since=event.time,
            askers=(state.start.by, *inbox.askers, *(asked.by for asked in inbox.questions[:1])),
            seen=progress.seen,
            provider_state=event.provider_state,
        )
        for number, call in zip(batch, event.calls, strict=True)
    )
    rounds = progress.tool_rounds + 1
    progress = replace(progress, failures=0, overloads=0, least=0, tool_rounds=rounds)
    turns = state.turns.with_progress(event.turn, progress)
    return replace(state, executions=(*state.executions, *new), turns=turns)


def _reissued(state: State, old: ToolExecution, event: e.WriteReissued) -> State:
    """An edit takes the old call's place in its batch. A second run is its own batch."""
    batch = (event.new,) if old.end else tuple(event.new if n == old.id else n for n in old.batch)
    new = ToolExecution(
        id=event.new,
        turn=old.turn,
        batch=batch,
        call=replace(old.call, arguments=event.arguments),
        reason=old.reason,
        since=event.time,
        askers=(event.by,),
        reissued=event,
        rerun=old.rerun or old.end is not None,
        provider_state=old.provider_state,
        escalated=old.escalated and not old.end,
    )
    edited = e.ToolFinished(old.id, "edited", by=event.by)
    state = _with(state, replace(old, follow_up=event) if old.end else replace(old, end=edited))
    earlier = (replace(ex, batch=batch) if ex.id in batch else ex for ex in state.executions)
    return replace(state, executions=(*earlier, new))


def _with(state: State, changed: ToolExecution) -> State:
    before, after = state.executions[: changed.id], state.executions[changed.id + 1 :]
    return replace(state, executions=(*before, changed, *after))
