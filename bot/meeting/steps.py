"""The slow work that a state calls for."""

from dataclasses import dataclass

from bot.meeting.state import State
from bot.meeting.values import SANDBOX_TOOLS, has_files


@dataclass(frozen=True)
class Speak:
    """Call the model for an open turn."""

    turn: int


@dataclass(frozen=True)
class RunTool:
    """Run a tool call that the model asked for."""

    use: int


Step = Speak | RunTool


def steps(state: State) -> list[Step]:
    """What a worker may start now, all at the same time."""
    if state.paused or state.rules.awaiting_ruling:
        return []
    unfinished = state.unfinished  # after the end, only a write that a person asked to run again
    reads = [x for x in unfinished if not (x.call.write or x.sets_a_variable or x.is_question)]
    if len(reads) > 1 and any(map(has_files, state.space.roles)):
        # One at a time, so that code runs on the files as the calls before it left them.
        on_files = [use for use in reads if use.call.tool in SANDBOX_TOOLS]
        reads = [use for use in reads if use not in on_files[1:]]
    # One at a time, so that rules judge each change with the last one made.
    reads += [use for use in unfinished if use.sets_a_variable][:1]
    # One reply's writes run one at a time, in the order in which they were asked for.
    writes = [
        use
        for use in unfinished
        if use.cleared and not use.began and all(other.end for other in state.writes_before(use))
    ]
    calls = [RunTool(use.id) for use in reads + writes if not use.awaits_input]
    waiting = {use.turn for use in unfinished if not use.rerun}
    if summaries := {turn for turn in state.turns.open if state.turns[turn].purpose == "summary"}:
        waiting |= state.turns.open.keys() - summaries
    elif explanations := state.explanations:
        waiting |= state.turns.open.keys() - explanations
    idle = (turn for turn, progress in state.turns.open.items() if progress.call is None)
    ready = [] if state.inbox.unread else [Speak(turn) for turn in idle if turn not in waiting]
    return [*calls, *ready]


def is_busy(state: State) -> bool:
    """Whether a worker is, or should be, at work on this meeting."""
    writing = any(use.began for use in state.unfinished)
    return bool(writing or state.spend.in_flight or steps(state))


def is_settled(state: State) -> bool:
    """Whether it has ended, and no write is left to run or to check."""
    unknown = any(each.is_unknown for each in state.executions[state.inherited_executions :])
    return bool(state.ending) and not (state.unfinished or unknown or is_busy(state))
