"""The slow work that a state calls for."""

from dataclasses import dataclass

from bot.meeting.state import State


@dataclass(frozen=True)
class Speak:
    turn: int


@dataclass(frozen=True)
class RunTool:
    use: int


Step = Speak | RunTool


def steps(state: State) -> list[Step]:
    """What a worker may start now, all at the same time."""
    if state.ending or state.paused:
        return []
    unfinished = state.unfinished
    reads = [use for use in unfinished if not use.call.write]
    # Writes run one at a time, in the order in which they were asked for.
    first_write = [use for use in unfinished if use.call.write][:1]
    writes = [use for use in first_write if use.cleared and not use.began]
    waiting = {use.turn for use in unfinished}
    if summaries := {turn for turn in state.open if state.turns[turn].purpose == "summary"}:
        waiting |= state.open.keys() - summaries
    return [
        *(RunTool(use.id) for use in reads + writes),
        *(
            Speak(turn)
            for turn, progress in state.open.items()
            if progress.call is None and turn not in waiting and not state.unread
        ),
    ]


def is_busy(state: State) -> bool:
    """Whether a worker is, or should be, at work on this meeting."""
    writing = any(use.began for use in state.unfinished)
    return bool(writing or state.spend.in_flight or steps(state))


def deadline(state: State) -> float | None:
    """When a meeting that waits for a person has to be looked at again."""
    referred = state.reviews[-1].referred if state.phase == "review" else None
    return referred.deadline if referred else None
