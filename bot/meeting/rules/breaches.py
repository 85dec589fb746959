"""What broken rules lead to, and which of them decides."""

import math

from bot.meeting import events as e
from bot.meeting.endings import close
from bot.meeting.rules.conditions import RuleFinding, reported
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import Action

RETRIES = 2  # of one speaker's turn
STRICTEST_FIRST = ("stop", "block", "ask", "retry")


def judged(
    state: State,
    findings: list[RuleFinding],
    turn: int | None = None,
    execution: ToolExecution | None = None,
) -> list[e.Event]:
    """Records each broken rule. Of those that do more than warn, the highest priority decides."""
    rules, number = state.space.all_rules, execution.id if execution else None
    breaches = [breach.event for breach in state.rules.breaches]
    # The same rule, broken with other values, is a new breach.
    known = {RuleFinding(b.rule, b.why) for b in breaches if (b.turn, b.use) == (turn, number)}
    faults = [each for each in findings if each.unevaluable]
    events = [event for f in faults for event in reported(state, rules[f.rule].label, f.why)]
    for fault in (each for each in faults if each.fatal):
        why = f"it can't be evaluated, as {fault.why}"
        return [*events, e.RuleBroken(len(breaches), fault.rule, why, "block", use=number)]
    about_state = turn is None and execution is None
    broken = [f for f in findings if not f.unevaluable and (about_state or f not in known)]

    def rank(finding: RuleFinding) -> tuple[float, int]:
        rule = rules[finding.rule]
        return rule.priority or math.inf, STRICTEST_FIRST.index(rule.action)

    deciding = min((f for f in broken if rules[f.rule].action != "warn"), key=rank, default=None)
    for index, each in enumerate(sorted(broken, key=lambda f: f is deciding), len(breaches)):
        decides = deciding in (None, each)
        action = _action(state, each, turn, about_state) if decides else "outranked"
        events.append(e.RuleBroken(index, each.rule, each.why, action, turn, number))
    return events


def consequences(state: State) -> list[e.Event]:
    """Fails a call that broke a rule, or closes the meeting if the rule says so."""
    for breach in state.rules.breaches:
        fired = breach.event
        if fired.use is not None and breach.forbids and not state.executions[fired.use].end:
            label = state.space.all_rules[fired.rule].label
            why = f"It was not run: it breaks {label}: {fired.why}."
            again = " Try another way." if fired.action == "retry" else " Do not try it again."
            return [e.ToolFinished(fired.use, "error", why + again, code="rule")]
    if state.rules.fatal and not (state.ending or state.closing):
        rule = state.space.all_rules[state.rules.fatal.rule]
        return close(state, "rule", f"It broke {rule.label}: {state.rules.fatal.why}.")
    # Nobody is asked about a call that has been denied or edited meanwhile.
    asked = (breach.event for breach in state.rules.awaiting_ruling)
    ended = (each for each in asked if each.use is not None and state.executions[each.use].end)
    return [e.RulingGiven(each.id, None, False) for each in ended]


def _action(state: State, finding: RuleFinding, turn: int | None, about_state: bool) -> Action:
    action: Action = state.space.all_rules[finding.rule].action
    if action == "ask" and (state.nobody_to_ask or state.closing):
        return "stop" if about_state else "block"
    if turn is not None and action in ("retry", "block"):
        speaker = state.turns[turn].speaker
        # One bad draft among several is no reason to lose the others.
        again = action == "retry" or (state.space.candidates > 1 and state.turns[turn].draft)
        may_retry = state.rules.retries.get(speaker, 0) < RETRIES and not state.closing
        may_retry &= not state.turns[turn].is_explanation
        return "retry" if again and may_retry else "block"
    return action
