"""How rules change the state."""

from typing import assert_never

from bot.frozen import replace
from bot.meeting import events as e
from bot.meeting.state import Breach, State

RuleEvent = e.Breached | e.Ruled | e.Mended | e.Unevaluable | e.Supervised | e.Dropped


def apply(state: State, event: RuleEvent) -> State:
    match event:
        case e.Breached(rule=rule):
            breach = Breach(event)
            broken = state.broken | {rule} if event.by_the_state else state.broken
            return _enforced(
                replace(state, breaches=(*state.breaches, breach), broken=broken), breach
            )
        case e.Ruled(number, allowed=allowed):
            breach = replace(state.breaches[number], ruling=event)
            breaches = (*state.breaches[:number], breach, *state.breaches[number + 1 :])
            excused = {breach.event.rule} if allowed and breach.event.use is not None else set()
            return _enforced(
                replace(state, breaches=breaches, broken=state.broken | excused), breach
            )
        case e.Mended(rule):
            return replace(state, broken=state.broken - {rule})
        case e.Unevaluable():
            return replace(state, faults=state.faults | {event})
        case e.Supervised(turn):
            return replace(state, supervised=state.supervised | {turn}, unreadable=0)
        case e.Dropped(turn):
            return _withheld(state, turn)
        case _:
            assert_never(event)


def _enforced(state: State, breach: Breach) -> State:
    event = breach.event
    refused = breach.forbids and breach.ruling is not None and breach.ruling.by is not None
    if event.action == "stop" or (event.by_the_state and refused):
        state = replace(state, doomed=event)
    if event.turn is None:
        return state.noting(event) if event.by_the_state and not breach.ruling else state
    if not breach.forbids:
        return state.noting(event) if event.action == "warn" else state
    state, speaker = _withheld(state, event.turn).noting(event), state.turns[event.turn].speaker
    if event.action != "retry":
        return _forfeited(state, event.turn)
    retries = {**state.retries, speaker: state.retries.get(speaker, 0) + 1}
    return replace(state, retries=retries, extra_turns=state.extra_turns + 1)


def _withheld(state: State, turn: int) -> State:
    held = tuple(other for other in state.held if other != turn)
    return replace(state, held=held, withheld=state.withheld | {turn})


def _forfeited(state: State, turn: int) -> State:
    """The speaker's go is over, with nothing said."""
    speaker = state.turns[turn].speaker
    state = replace(state, retries={**state.retries, speaker: 0}, called=None)
    if state.turns[turn].purpose == "answer":
        return replace(state, questions=state.questions[1:])
    held, drafts = (
        tuple(other for other in turns if state.turns[other].speaker != speaker)
        for turns in (state.held, state.drafts)
    )
    return replace(state, held=held, drafts=drafts, taken=(*state.taken, turn))
