"""Conditions that steer a meeting: a prose rule's `when`, and the space's `until`."""

from dataclasses import replace

from bot.meeting import events as e
from bot.meeting.rules.conditions import RuleContext, reported
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.spaces.cel import EvaluationError

TIME_IS_TOLD_AFTER = 600  # seconds


def opening(state: State, turns: list[Turn], now: float) -> list[e.Event]:
    """Opens agents' turns, each with the rules whose triggers hold, or can't be evaluated."""
    rules = enumerate(state.space.all_rules)
    triggered = [(n, rule) for n, rule in rules if rule.when and rule.type != "logic"]
    faults, opened = list[e.Event](), list[e.Event]()
    for turn in turns:
        in_force = []
        for number, rule in () if turn.is_structured else triggered:
            try:
                applies = RuleContext(state, now, turn.speaker).holds(rule.when)
            except EvaluationError as error:
                applies = True
                faults += reported(state, f"the trigger of {rule.label}", str(error))
            if applies:
                in_force.append(number)
        opened.append(e.TurnOpened(replace(turn, rules=tuple(in_force))))
    clock = [e.TimePassed(now)] if now - state.history.time_told > TIME_IS_TOLD_AFTER else []
    return [*dict.fromkeys(faults), *clock, *opened]


def until(state: State, now: float) -> list[e.Event]:
    """Concludes the meeting if its `until` condition holds. This is checked after each turn."""
    turns = state.turns
    if not state.space.until or turns.concluded or not turns.taken or turns.drafts:
        return []
    try:
        met = RuleContext(state, now).holds(state.space.until)
    except EvaluationError as error:
        return reported(state, "the condition 'until'", str(error))
    return [e.RemarkAdded("The meeting's condition is met."), e.Concluded()] if met else []
