"""How rules change the state."""

from typing import assert_never

from bot.base_models import replace
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import Breach
from bot.meeting.state_parts import Rules

RuleEvent = (
    e.RuleBroken
    | e.RulingGiven
    | e.RuleMetAgain
    | e.EvaluationFailed
    | e.SupervisorFinished
    | e.TurnDropped
)


def apply(state: State, event: RuleEvent) -> State:
    """The state after one event."""
    rules = state.rules
    match event:
        case e.RuleBroken(rule=rule):
            breach = Breach(event)
            broken = rules.broken | {rule} if event.by_the_state else rules.broken
            rules = replace(rules, breaches=(*rules.breaches, breach), broken=broken)
            return _enforced(state.updated(rules), breach)
        case e.RulingGiven(number, allowed=allowed):
            breach = replace(rules.breaches[number], ruling=event)
            breaches = (*rules.breaches[:number], breach, *rules.breaches[number + 1 :])
            excused = {breach.event.rule} if allowed and breach.event.use is not None else set()
            rules = replace(rules, breaches=breaches, broken=rules.broken | excused)
            return _enforced(state.updated(rules), breach)
        case e.RuleMetAgain(rule):
            return state.updated(replace(rules, broken=rules.broken - {rule}))
        case e.EvaluationFailed():
            return state.updated(replace(rules, faults=rules.faults | {event}))
        case e.SupervisorFinished(turn):
            rules = replace(rules, supervised=rules.supervised | {turn})
            return state.updated(rules, replace(state.turns, unreadable=0))
        case e.TurnDropped(turn):
            return state.updated(_withheld(rules, turn))
        case _:
            assert_never(event)


def _enforced(state: State, breach: Breach) -> State:
    event, noted = breach.event, state.history.plus(breach.event)
    refused = breach.forbids and breach.ruling is not None and breach.ruling.by is not None
    if event.action == "stop" or (event.by_the_state and refused):
        state = state.updated(replace(state.rules, fatal=event))
    if event.turn is None:
        return state.updated(noted) if event.by_the_state and not breach.ruling else state
    if not breach.forbids:
        return state.updated(noted) if event.action == "warn" else state
    rules, speaker = _withheld(state.rules, event.turn), state.turns[event.turn].speaker
    if event.action != "retry":
        return _forfeited(state.updated(rules, noted), event.turn)
    rules = replace(rules, retries={**rules.retries, speaker: rules.retries.get(speaker, 0) + 1})
    return state.updated(rules, noted, replace(state.turns, extra=state.turns.extra + 1))


def _withheld(rules: Rules, turn: int) -> Rules:
    held = tuple(other for other in rules.held if other != turn)
    return replace(rules, held=held, withheld=rules.withheld | {turn})


def _forfeited(state: State, turn: int) -> State:
    """The speaker's turn is over, with nothing said."""
    turns, speaker = replace(state.turns, called=None), state.turns[turn].speaker
    rules = replace(state.rules, retries={**state.rules.retries, speaker: 0})
    if turns[turn].is_explanation:
        return state.updated(rules)
    if turns[turn].purpose == "answer":
        inbox = replace(state.inbox, questions=state.inbox.questions[1:])
        return state.updated(turns, rules, inbox)
    held = tuple(other for other in rules.held if turns[other].speaker != speaker)
    drafts = tuple(other for other in turns.drafts if turns[other].speaker != speaker)
    turns = replace(turns, drafts=drafts, taken=(*turns.taken, turn))
    return state.updated(replace(rules, held=held), turns)
