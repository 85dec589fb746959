"""The tool calls that a model asks for: which are let through, and how they end."""

from dataclasses import replace

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.modes import mode_of
from bot.meeting.state import State
from bot.meeting.tools import blocked_writes
from bot.meeting.tools.blocked_writes import same_call
from bot.meeting.values import ASK_PERSON, Fault, ToolCall
from bot.meeting.waits import question

CALLS_IN_A_REPLY = 10
FAILURES = 2  # of the very same call, in one turn


def wanted(state: State, turn: int, answer: c.CallAnswered, now: float) -> list[e.Event]:
    """Records the tool calls in a reply, and at once fails those that may not run."""
    first, calls, refusals = len(state.executions), list[ToolCall](), list[e.Event]()
    for index, call in enumerate(answer.calls):
        if fault := answer.faults.get(index) or _refusal(state, turn, call, calls, now):
            refusal = e.ToolFinished(first + index, "error", fault.text, code=fault.code, time=now)
            refusals.append(refusal)
            call = replace(call, write=False, schema="")  # nobody is asked about it
        calls.append(call)
    asked = e.ToolsWanted(turn, answer.text, tuple(calls), first, now, answer.provider_state)
    return [asked, *refusals]


def may_write(state: State, turn: int) -> bool:
    """Whether a turn is offered the tools that write. Its own calls make no difference."""
    return _writes_left(state, turn, apart_from=turn) > 0


def _writes_left(state: State, turn: int, *, apart_from: int | None = None) -> float:
    if not may_change_task(state, turn):
        return 0
    asked = (each for each in state.executions if each.call.write and each.turn != apart_from)
    writes = [each for each in asked if not each.rerun and each.outcome != "edited"]
    return mode_of(state.space).writes_left(state, turn, writes)


def may_change_task(state: State, turn: int) -> bool:
    """Whether a turn may set variables, keep notes, write files and ask people."""
    may_be_thrown_away = state.turns[turn].draft and state.space.candidates > 1
    return not (may_be_thrown_away or state.turns[turn].is_explanation)


def finish(state: State, command: c.FinishTool, now: float) -> list[e.Event]:
    """Records a tool call's result, unless the call has already ended."""
    if state.executions[command.use].end:
        return []
    end = e.ToolFinished(command.use, command.outcome, command.result, None, command.code, now)
    return [
        *(e.FileWritten(command.use, name, text) for name, text in command.written.items()),
        replace(end, file=command.file, files=command.files, images=command.images),
    ]


def after_failed_write(state: State) -> list[e.Event]:
    """Fails a reply's later writes once one has not succeeded: a drop may rely on a backup."""
    why = "It was not run: an earlier write of the same reply did not succeed."
    return [
        e.ToolFinished(execution.id, "error", why, code="not_allowed")
        for execution in state.unfinished
        if execution.call.write
        and any(other.end and other.end.outcome != "ok" for other in state.writes_before(execution))
    ]


def orphaned(state: State, now: float) -> list[e.Event]:
    """Marks each write that began and has no result as having an unknown outcome."""
    why = "Greenroom was interrupted while this write ran."
    begun = (each for each in state.unfinished if each.began)
    return [e.ToolFinished(each.id, "unknown", why, time=now) for each in begun]


def _refusal(
    state: State, turn: int, call: ToolCall, before: list[ToolCall], now: float
) -> Fault | None:
    if len(before) >= CALLS_IN_A_REPLY:
        return Fault("too_many_calls", f"Make at most {CALLS_IN_A_REPLY} calls at once.")
    same = [execution for execution in state.executions if same_call(execution.call, call)]
    ends = [execution.end.outcome for execution in same if execution.turn == turn and execution.end]
    if ends.count("error") >= FAILURES or "expired" in ends:
        return Fault("repeated_failure", "This very call has already come to nothing. Adapt.")
    if call.tool == ASK_PERSON:
        return question.refusal(state, turn, call, before, now)
    if not call.write:
        return None
    if state.nobody_to_ask:
        why = "this is an experiment" if state.start.experiment else "nobody is here to approve it"
        return Fault("not_allowed", f"The write was not run: {why}. Go on without it.")
    if blocked := blocked_writes.refusal(state, call):
        return blocked
    is_unsettled = any(execution.is_unknown or not execution.end for execution in same)
    if is_unsettled or any(same_call(other, call) for other in before):
        why = "This write may already take effect. Only a person can repeat it."
        return Fault("not_allowed", why)
    if sum(other.write for other in before) >= _writes_left(state, turn):
        return Fault("not_allowed", "This part of the meeting allows no more writes.")
    return None
