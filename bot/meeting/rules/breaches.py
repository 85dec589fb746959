"""What comes of broken rules: which of them decides, and what a person may say to it."""

import math

from bot.meeting import events as e
from bot.meeting.endings import close
from bot.meeting.records import ToolExecution
from bot.meeting.rules.conditions import RuleFinding, reported
from bot.meeting.state import State
from bot.meeting.values import Action

RETRIES = 2  # of one speaker's go
STRICTEST_FIRST = ("stop", "block", "ask", "retry")


def judged(
    state: State,
    findings: list[RuleFinding],
    turn: int | None = None,
    execution: ToolExecution | None = None,
) -> list[e.Event]:
    """Every broken rule is named. Of those that do more than warn, the highest priority decides."""
    rules, number = state.space.all_rules, execution.id if execution else None
    earlier = (
        b.event for b in state.rules.breaches if (b.event.turn, b.event.use) == (turn, number)
    )
    known = {
        RuleFinding(event.rule, event.why) for event in earlier
    }  # with other values it is news
    faults = [each for each in findings if each.unevaluable]
    events = [event for f in faults for event in reported(state, rules[f.rule].label, f.why)]
    for fault in (each for each in faults if each.fatal):
        why = f"it can't be evaluated, as {fault.why}"
        return [
            *events,
            e.Breached(len(state.rules.breaches), fault.rule, why, "block", use=number),
        ]
    about_state = turn is None and execution is None
    broken = [f for f in findings if not f.unevaluable and (about_state or f not in known)]
    deciding = min(
        (each for each in broken if rules[each.rule].action != "warn"),
        key=lambda f: (
            rules[f.rule].priority or math.inf,
            STRICTEST_FIRST.index(rules[f.rule].action),
        ),
        default=None,
    )
    for index, each in enumerate(
        sorted(broken, key=lambda f: f is deciding), len(state.rules.breaches)
    ):
        action = (
            _action(state, each, turn, about_state) if deciding in (None, each) else "outranked"
        )
        events.append(e.Breached(index, each.rule, each.why, action, turn, number))
    return events


def consequences(state: State) -> list[e.Event]:
    """A call that broke a rule does not run, and a rule that says so ends the meeting."""
    for breach in state.rules.breaches:
        fired = breach.event
        if fired.use is not None and breach.forbids and not state.executions[fired.use].end:
            why = (
                f"It was not run: it breaks {state.space.all_rules[fired.rule].label}: {fired.why}."
            )
            again = " Try another way." if fired.action == "retry" else " Do not try it again."
            return [e.ToolFinished(fired.use, "error", why + again, code="rule")]
    if state.rules.fatal and not (state.ending or state.closing):
        rule = state.space.all_rules[state.rules.fatal.rule]
        return close(state, "rule", f"It broke {rule.label}: {state.rules.fatal.why}.")
    # Nobody is asked about a call that has been denied or edited meanwhile.
    moot = (
        b
        for b in state.rules.awaiting_ruling
        if b.event.use is not None and state.executions[b.event.use].end
    )
    return [e.Ruled(breach.id, None, False) for breach in moot]


def _action(state: State, finding: RuleFinding, turn: int | None, about_state: bool) -> Action:
    action: Action = state.space.all_rules[finding.rule].action
    if action == "ask" and (state.nobody_to_ask or state.closing):
        return "stop" if about_state else "block"
    if turn is not None and action in ("retry", "block"):
        speaker = state.turns[turn].speaker
        # One bad draft among several is no reason to lose the others.
        again = action == "retry" or (state.space.candidates > 1 and state.turns[turn].draft)
        return (
            "retry"
            if again and state.rules.retries.get(speaker, 0) < RETRIES and not state.closing
            else "block"
        )
    return action
