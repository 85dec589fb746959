"""A turn that rules may object to is held back until they, and any supervisor, have passed it."""

from bot.meeting import events as e
from bot.meeting.prompts.reply_schemas import PARSE_ATTEMPTS, SupervisorReply
from bot.meeting.rules import breaches, enforcing
from bot.meeting.rules.conditions import RuleFinding
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.text import shorten


def screen(state: State, now: float) -> list[e.Event]:
    """Checks the first held turn: by logic rules, which cost nothing, then by the supervisor."""
    turn, supervisor = state.rules.held[0], state.space.supervisor
    if events := enforcing.on_turn(state, turn, now):
        return events
    if not supervisor or turn in state.rules.supervised or not state.prose_rules(state.turns[turn]):
        return [e.TurnReleased(turn)]
    if state.closing:
        return [e.TurnDropped(turn)]
    if state.turns.unreadable < PARSE_ATTEMPTS:
        return [e.TurnOpened(Turn(supervisor.name, state.round, "supervise"))]
    why = f"{supervisor.name}'s verdict could not be read, so this turn goes unchecked."
    return [e.RemarkAdded(why), e.SupervisorFinished(turn)]


def from_supervisor(state: State, verdict: SupervisorReply | None) -> list[e.Event]:
    """Acts on the supervisor's verdict. No events if it is missing or names an unknown rule."""
    turn = state.rules.held[0]
    shown = dict(enumerate(state.prose_rules(state.turns[turn]), 1))
    if not verdict or any(each.rule not in shown for each in verdict.broken):
        return []
    whys = {shown[each.rule]: shorten(each.why, 300).rstrip(".。") for each in verdict.broken}
    findings = [RuleFinding(rule, why or "the supervisor says so") for rule, why in whys.items()]
    return [e.SupervisorFinished(turn), *breaches.judged(state, findings, turn=turn)]
