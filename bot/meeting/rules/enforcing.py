"""Enforces logic rules: on calls before they run, turns before they are read, and the state."""

from collections.abc import Iterator
from dataclasses import replace

from bot.meeting import events as e
from bot.meeting.rules import breaches
from bot.meeting.rules.conditions import RuleContext, RuleFinding, Subject, subject_of, variables_in
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import SET_VARIABLE, TASK_TOOLS
from bot.meeting.variables import proposed
from bot.spaces.cel import names_in
from bot.spaces.templates import Rule, Space


def enforce(state: State, now: float) -> list[e.Event]:
    """Applies earlier breaches, and checks the rules on pending calls and on the state."""
    if not state.space.rule_sets:
        return []
    return breaches.consequences(state) or _on_calls(state, now) or _on_state(state, now)


def on_turn(state: State, turn: int, now: float) -> list[e.Event]:
    """Checks the logic rules on a held turn."""
    context = RuleContext(state, now, state.turns[turn].speaker, state.text(turn))
    findings = (context.check(number, rule) for number, rule in _logic(state, "turn"))
    return breaches.judged(state, list(filter(None, findings)), turn=turn)


def reveals_private(state: State, speaker: str, text: str, now: float) -> bool:
    """Whether a chair's or a critic's reply breaks a rule about its private variables."""
    context = RuleContext(state, now, speaker, text)
    guards = (each for each in _logic(state, "turn") if "private" in names_in(each[1].content))
    findings = (context.check(number, rule) for number, rule in guards if rule.action != "warn")
    return any(finding and not finding.unevaluable for finding in findings)


def guarded_variables(space: Space) -> set[str]:
    """The shared variables by which logic rules can keep a tool from running."""
    has_tools = any(set(role.all_tools) - set(TASK_TOOLS) for role in space.roles)
    rules = (rule for rule in space.all_rules if rule.type == "logic" and has_tools)
    return {name for rule in rules for name in variables_in(rule)}


def screens_turns(state: State) -> bool:
    """Whether turns are held back until the rules have passed them."""
    return bool(state.space.supervisor or any(_logic(state, "turn")))


def _on_calls(state: State, now: float) -> list[e.Event]:
    """Checks each pending call. This is repeated after each change, until a write begins."""
    for execution in state.unfinished:
        if not (execution.began or execution.passed):
            findings = list(_against(state, execution, now))
            if events := breaches.judged(state, findings, execution=execution):
                return events
    return []


def _against(state: State, execution: ToolExecution, now: float) -> Iterator[RuleFinding]:
    """A rule about the state sees the values as they would be after the call."""
    changes = proposed(state, execution) if execution.call.tool == SET_VARIABLE else {}
    as_it_is = RuleContext(state, now, state.caller(execution), execution=execution)
    changed = replace(state.variables, shared=state.variables.shared | changes)
    afterwards = RuleContext(state.updated(changed), now)
    for number, rule in _logic(state, "call"):
        if finding := as_it_is.check(number, rule):
            has_effect = execution.call.write or execution.sets_a_variable
            yield replace(finding, fatal=finding.unevaluable and has_effect)
    for number, rule in _logic(state, "turn", "state"):
        # A warning about the state is given only after the change.
        binds = subject_of(rule) == "state" and rule.action != "warn"
        touched = binds and changes.keys() & variables_in(rule)
        context = afterwards if touched else as_it_is
        finding = context.check(number, rule) if execution.call.write or touched else None
        if finding and (binds or finding.unevaluable):
            yield replace(finding, fatal=finding.unevaluable and execution.call.write)


def _on_state(state: State, now: float) -> list[e.Event]:
    """A rule fires when it is first broken, and again only after it has held."""
    is_over = state.ending or state.closing or state.aside
    if not state.round or is_over or not (rules := list(_logic(state, "state"))):
        return []
    context, broken = RuleContext(state, now), state.rules.broken
    findings = [found for number, rule in rules if (found := context.check(number, rule))]
    # A change that a person allowed may be yet to happen.
    fixed = () if state.unfinished else broken - {each.rule for each in findings}
    if fixed:  # the rules that they outranked are judged again
        outranked = {b.event.rule for b in state.rules.breaches if b.event.action == "outranked"}
        return [e.RuleMetAgain(rule) for rule in sorted({*fixed, *outranked & broken})]
    return breaches.judged(state, [each for each in findings if each.rule not in broken])


def _logic(state: State, *subjects: Subject) -> Iterator[tuple[int, Rule]]:
    for number, rule in enumerate(state.space.all_rules):
        if rule.type == "logic" and subject_of(rule) in subjects:
            yield number, rule
