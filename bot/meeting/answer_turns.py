"""Answers people's questions: between turns, after the end, and beside a card that waits."""

from bot.meeting import events as e
from bot.meeting.rules import screening, triggers
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.meeting.waits import blocking_request, phase


def answer(state: State, now: float) -> list[e.Event]:
    """Opens the turn that answers the first question."""
    turn = Turn(state.inbox.questions[0].role, state.round, "answer", cue="answer")
    return triggers.opening(state, [turn], now)


def explain(state: State, now: float) -> list[e.Event]:
    """While a card waits, has the next question answered with read tools. The card stays live."""
    unanswered = state.inbox.questions[1 if state.is_answering else 0 :]
    is_held = any(state.turns[turn].is_explanation for turn in state.rules.held)
    if not (unanswered or is_held) or state.explanations:
        return []
    request, doing = blocking_request(state), phase(state)
    is_waiting = request and request.takes_questions and doing == request.kind
    if any(state.turns[turn].is_structured for turn in state.turns.open):
        return []
    if is_held:
        return screening.screen(state, now) if is_waiting or doing == "running" else []
    if not (request and is_waiting):
        return []
    turn = Turn(unanswered[0].role, state.round, "answer", "explain", about=request.for_agents())
    return triggers.opening(state, [turn], now)
