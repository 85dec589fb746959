"""What people are told about rules: which one fired, why, and with what effect."""

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Action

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


def rule_line(state: State, event: e.Breached | e.Ruled | e.Unevaluable | e.Dropped) -> str:
    """Describes an event about a rule, for people."""
    match event:
        case e.Ruled(number, by, allowed):
            label = state.space.all_rules[state.rules.breaches[number].event.rule].label
            did = "allowed" if allowed else "refused"
            return f"{by.name if by else 'Nobody'} {did} an exception to {label}."
        case e.Unevaluable(subject, why):
            return f"Could not evaluate {subject}: {why}."
        case e.Dropped(turn):
            speaker = state.turns[turn].speaker
            return f"{speaker}'s last turn is not shown, as no supervisor had passed it."
    if event.turn is not None:
        subject, effects = f"{state.turns[event.turn].speaker}'s turn", OF_A_TURN
    elif event.use is not None:
        execution = state.executions[event.use]
        subject, effects = f"{state.caller(execution)}'s call to {execution.call.tool}", OF_A_CALL
    else:
        subject, effects = "The meeting", OF_THE_STATE
    label = state.space.all_rules[event.rule].label
    return f"{subject} breaks {label}: {event.why}. {(effects | OF_ANY)[event.action]}"
