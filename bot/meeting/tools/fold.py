"""How each event changes a tool use."""

from typing import Any, assert_never

from bot.frozen import replace
from bot.meeting import events as e
from bot.meeting.state import State, ToolExecution, ToolRound

UseEvent = (
    e.ToolsWanted
    | e.Approved
    | e.ApprovalLapsed
    | e.Reminded
    | e.Escalated
    | e.Reissued
    | e.Passed
    | e.WriteBegan
    | e.ToolFinished
    | e.Confirmed
)


def apply(state: State, event: UseEvent) -> State:
    match event:
        case e.ToolsWanted(turn, reason, calls, first, time, provider_state):
            batch = tuple(range(first, first + len(calls)))
            askers = (
                state.start.by,
                *state.askers,
                *(question.by for question in state.questions[:1]),
            )
            wanted = zip(batch, calls, strict=True)
            seen = state.open[turn].seen
            uses = (
                ToolExecution(
                    n,
                    turn,
                    batch,
                    call,
                    reason,
                    time,
                    askers,
                    seen=seen,
                    provider_state=provider_state,
                )
                for n, call in wanted
            )
            return replace(state, uses=(*state.uses, *uses))
        case e.Approved(execution):
            return _changed(
                state, execution, votes=(*state.uses[execution].votes, event), cleared=event.enough
            )
        case e.ApprovalLapsed(execution, kept):
            votes = tuple(vote for vote in state.uses[execution].votes if vote.by.id in kept)
            return _changed(state, execution, votes=votes, cleared=False)
        case e.Reminded(execution, count):
            return _changed(state, execution, reminders=count)
        case e.Escalated(execution):
            return _changed(state, execution, escalated=True)
        case e.Reissued():
            return _reissued(state, event)
        case e.Passed(execution):
            return _changed(state, execution, passed=True)
        case e.WriteBegan(execution):
            return _changed(state, execution, began=True)
        case e.ToolFinished(execution):
            state = _changed(state, execution, end=event)
            together = tuple(state.uses[n] for n in state.uses[execution].batch)
            return state.noting(ToolRound(together)) if all(u.end for u in together) else state
        case e.Confirmed(execution):
            return _changed(state, execution, follow_up=event).noting(event)
        case _:
            assert_never(event)


def _reissued(state: State, event: e.Reissued) -> State:
    """An edit takes the old use's place in its batch. A second run stands alone."""
    old = state.uses[event.use]
    call = replace(old.call, arguments=event.arguments)
    batch = (event.new,) if old.end else tuple(event.new if n == old.id else n for n in old.batch)
    askers, rerun = (event.by,), old.rerun or old.end is not None
    new = ToolExecution(
        event.new, old.turn, batch, call, old.reason, event.time, askers, event, rerun
    )
    new = replace(new, provider_state=old.provider_state)
    if old.end:
        state = _changed(state, old.id, follow_up=event)
        return replace(state, uses=(*state.uses, new))
    state = _changed(state, old.id, end=e.ToolFinished(old.id, "edited", by=event.by))
    uses = (
        replace(execution, batch=batch) if execution.id in batch else execution
        for execution in state.uses
    )
    return replace(state, uses=(*uses, replace(new, escalated=old.escalated)))


def _changed(state: State, execution: int, **changes: Any) -> State:
    changed = replace(state.uses[execution], **changes)
    return replace(state, uses=(*state.uses[:execution], changed, *state.uses[execution + 1 :]))
