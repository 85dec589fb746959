"""Who speaks next, and when the meeting is over."""

from dataclasses import replace

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Turn

SECRETARY = "Minutes"


def following(state: State) -> list[e.Event]:
    """What happens next by itself. Nothing, while the meeting waits for anyone or anything."""
    if state.phase != "running" or state.open or state.unfinished:
        return []
    if state.closing:
        if state.minutes_due and state.space.minutes:
            return [e.TurnOpened(Turn(SECRETARY, state.round, "minutes"))]
        return [e.Ended(state.closing)]
    if state.aside:
        if state.questions:
            return [e.TurnOpened(Turn(state.questions[0].role, state.round, "answer"))]
        return [replace(state.aside, again=True)]
    if state.round:
        if waiting := yet_to_speak(state):
            return [e.TurnOpened(Turn(waiting[0], state.round))]
        if state.space.critic and not (state.accepted or state.critic_left):
            return [e.ReviewWanted(len(state.reviews))]
    if state.round < state.rounds:
        return [e.RoundBegan(state.round + 1)]
    return [e.Closing("completed")]


def yet_to_speak(state: State) -> list[str]:
    return state.space.cast[len(state.taken) :]
