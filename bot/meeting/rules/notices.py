"""What people are told about rules: which one fired, why, and with what effect."""

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Action
from bot.translation import Translator

OF_A_TURN: dict[Action, str] = {
    "retry": "It is not shown, and is written again.",
    "block": "It is not shown.",
    "stop": "It is not shown, and the meeting ends.",
}
OF_A_CALL: dict[Action, str] = {
    "retry": "It is not run, and the agent may try another way.",
    "block": "It is not run.",
    "stop": "It is not run, and the meeting ends.",
}
OF_THE_STATE: dict[Action, str] = {
    "retry": "No write runs until that is put right.",
    "block": "No write runs until that is put right.",
    "stop": "The meeting ends.",
}
OF_ANY: dict[Action, str] = {
    "warn": "This is only a warning.",
    "ask": "A person decides whether it may.",
    "outranked": "Another rule decides what comes of it.",
}


def rule_notice(
    state: State,
    event: e.RuleBroken | e.RulingGiven | e.EvaluationFailed | e.TurnDropped,
    tr: Translator,
) -> str:
    """Describes an event about a rule, for people."""
    match event:
        case e.RulingGiven(number, by, allowed):
            label = state.space.all_rules[state.rules.breaches[number].event.rule].label
            name, label = by.name if by else tr("Nobody"), tr.stored(label)
            if allowed:
                return tr("{name} allowed an exception to {rule}.", name=name, rule=label)
            return tr("{name} refused an exception to {rule}.", name=name, rule=label)
        case e.EvaluationFailed(subject, why):
            subject, why = tr.stored(subject), tr.stored(why)
            return tr("Could not evaluate {subject}: {why}.", subject=subject, why=why)
        case e.TurnDropped(turn):
            return tr(
                "{name}'s last turn is not shown, as no supervisor had passed it.",
                name=state.turns[turn].speaker,
            )
    if event.turn is not None:
        subject, effects = tr("{name}'s turn", name=state.turns[event.turn].speaker), OF_A_TURN
    elif event.use is not None:
        execution = state.executions[event.use]
        name, tool = state.caller(execution), execution.call.tool
        subject, effects = tr("{name}'s call to {tool}", name=name, tool=tool), OF_A_CALL
    else:
        subject, effects = tr("The meeting"), OF_THE_STATE
    rule = state.space.all_rules[event.rule]
    is_ours = rule.type == "logic" and not rule.description  # else a person or a model said why
    return tr(
        "{subject} breaks {rule}: {why}. {effect}",
        subject=subject,
        rule=tr.stored(rule.label),
        why=tr.stored(event.why) if is_ours else event.why,
        effect=tr((effects | OF_ANY)[event.action]),
    )
