"""Logic rules, enforced: on each call before it runs, on each turn before anyone reads it, and on
the state whenever it changes."""

from collections.abc import Iterator

from bot.meeting import breaches
from bot.meeting import events as e
from bot.meeting.conditions import Finding, Scene, Subject, subject_of
from bot.meeting.state import State, Use
from bot.meeting.values import SET_VARIABLE
from bot.meeting.variables import proposed
from bot.spaces.logic import members_in
from bot.spaces.templates import Rule


def enforce(state: State, now: float) -> list[e.Event]:
    if not state.space.rule_sets:
        return []
    return breaches.sequel(state) or _on_calls(state, now) or _on_state(state, now)


def on_turn(state: State, turn: int, now: float) -> list[e.Event]:
    scene = Scene(state, now, state.turns[turn].speaker, state.text(turn))
    findings = (scene.check(number, rule) for number, rule in _logic(state, "turn"))
    return breaches.judged(state, list(filter(None, findings)), turn=turn)


def screens_turns(state: State) -> bool:
    return bool(state.space.supervisor or any(_logic(state, "turn")))


def _on_calls(state: State, now: float) -> list[e.Event]:
    """Again after each change, up to the moment at which a write begins."""
    for use in state.unfinished:
        if not use.began and (
            events := breaches.judged(state, list(_against(state, use, now)), use=use)
        ):
            return events
    return []


def _against(state: State, use: Use, now: float) -> Iterator[Finding]:
    scene = Scene(state, now, state.caller(use), use=use)
    changed = proposed(state, use).keys() if use.call.tool == SET_VARIABLE else set[str]()
    for number, rule in _logic(state, "call", "turn", "state"):
        subject = subject_of(rule)
        touched = changed & set(members_in(f"{rule.content} {rule.when}", "vars"))
        # A warning about the state is given once the state is so.
        stands_in_the_way = (
            subject == "state" and rule.action != "warn" and (use.call.write or touched)
        )
        binds = subject == "call" or stands_in_the_way
        finding = scene.check(number, rule) if binds or use.call.write else None
        if finding and (binds or finding.unevaluable):
            yield finding


def _on_state(state: State, now: float) -> list[e.Event]:
    """A rule fires when it is first broken, and again only after it has held."""
    if (
        not state.round
        or state.ending
        or state.closing
        or state.aside
        or not any(_logic(state, "state"))
    ):
        return []
    scene = Scene(state, now)
    findings = [
        found for number, rule in _logic(state, "state") if (found := scene.check(number, rule))
    ]
    # A change that a person allowed may be yet to happen.
    mended = () if state.unfinished else sorted(state.broken - {each.rule for each in findings})
    fresh = [each for each in findings if each.rule not in state.broken]
    return [*map(e.Mended, mended), *breaches.judged(state, fresh)]


def _logic(state: State, *subjects: Subject) -> Iterator[tuple[int, Rule]]:
    for number, rule in enumerate(state.space.all_rules):
        if rule.type == "logic" and subject_of(rule) in subjects:
            yield number, rule
