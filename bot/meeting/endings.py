"""Pausing, stopping and reopening a meeting."""

from dataclasses import replace

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.budget.limits import exhausted
from bot.meeting.state import State
from bot.meeting.tools.server_questions import close_held
from bot.meeting.values import Cause, Person, Reason

MOST_EXTRA_ROUNDS = 20


def drop_work(state: State) -> list[e.Event]:
    """Abandons every model call and tool call. A write that has begun is left to finish."""
    not_begun = (execution for execution in state.unfinished if not execution.began)
    return [
        *close_held(state),
        *(e.BillMissing(call) for call in state.spend.in_flight),
        *(e.ToolFinished(execution.id, "cancelled") for execution in not_begun),
        *(e.RulingGiven(breach.id, None, False) for breach in state.rules.awaiting_ruling),
    ]


def end(state: State, ending: e.Ended) -> list[e.Event]:
    """Ends the meeting at once, with no minutes."""
    return [*drop_work(state), ending]


def fail(state: State, why: str) -> list[e.Event]:
    """Ends the meeting as failed, unless only a question beside a card has to be given up."""
    return drop_question(state, why) or end(state, e.Ended("failed", why))


def drop_question(state: State, why: str) -> list[e.Event]:
    """Gives up the answer that is being written beside a card, if any. The card stays live."""
    if not state.explanations:
        return []
    summaries = (turn for turn in state.turns.open if state.turns[turn].purpose == "summary")
    turns = [*state.explanations, *summaries]
    return [
        *(
            e.BillMissing(call)
            for call, each in state.spend.in_flight.items()
            if each.turn in turns
        ),
        *(e.ToolFinished(each.id, "cancelled") for each in state.unfinished if each.turn in turns),
        *map(e.StructuredReplyRead, turns),
        _no_answer(why),
    ]


def _no_answer(why: str) -> e.RemarkAdded:
    return e.RemarkAdded(f"That gets no answer. {why or 'The meeting has used up its budget.'}")


def close(state: State, reason: Reason, why: str = "", cause: Cause | None = None) -> list[e.Event]:
    """Cuts the meeting short, with minutes. One that only answers a question keeps its ending."""
    if not state.aside:
        return [*drop_work(state), e.Closing(reason, why, cause)]
    return [*drop_work(state), _no_answer(why), replace(state.aside, again=True)]


def stop(state: State, command: c.Stop) -> list[e.Event]:
    """Ends the meeting at once. Refused if it has already ended."""
    _must_be_live(state)
    return end(state, e.Ended("stopped", command.why, command.by, cause=command.cause))


def pause(state: State, command: c.Pause) -> list[e.Event]:
    """Keeps new work from starting until someone resumes the meeting."""
    _must_be_live(state)
    if state.paused:
        raise RefusedError(f"{state.paused.by.name} has already paused this meeting.")
    return [e.Paused(command.by)]


def resume(state: State, command: c.Resume) -> list[e.Event]:
    """Resumes a paused meeting, or reopens one that failed."""
    if state.ending and state.ending.reason == "failed":
        return [e.Reopened(command.by, state.rounds)]
    if state.ending:
        raise RefusedError("This meeting has ended. Say 'continue' for more of it.")
    if not state.paused:
        raise RefusedError("This meeting is not paused.")
    return [e.Resumed(command.by)]


def continue_meeting(state: State, command: c.Continue) -> list[e.Event]:
    """Reopens an ended meeting for more rounds, resumes a paused one, or ends a wait."""
    if state.incident.wait and not state.paused:
        return [e.WaitEnded()]
    if not state.ending or state.aside:
        return resume(state, c.Resume(command.by))
    must_have_tokens(state)
    if command.rounds is not None and not 1 <= command.rounds <= MOST_EXTRA_ROUNDS:
        raise RefusedError(f"Ask for 1 to {MOST_EXTRA_ROUNDS} more rounds.")
    if state.ending.reason not in ("stopped", "failed"):
        return more_rounds(state, command.by, command.rounds)
    rounds = state.round + command.rounds if command.rounds else state.rounds
    return [e.Reopened(command.by, rounds)]


def more_rounds(state: State, by: Person, count: int | None = None) -> list[e.Event]:
    """Reopens the meeting at its next round. With no count: the rounds left, and at least one."""
    rounds = state.round + count if count else max(state.rounds, state.round + 1)
    return [e.Reopened(by, rounds), e.RoundBegan(state.round + 1)]


def must_have_tokens(state: State) -> None:
    """Raises `RefusedError` if the meeting's budget is used up."""
    if exhausted(state):
        raise RefusedError("This meeting has used up its budget. Start a new one.")


def _must_be_live(state: State) -> None:
    if state.ending:
        raise RefusedError("This meeting has already ended.")
