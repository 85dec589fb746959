"""What is measured of a meeting without asking any model."""

import math
from itertools import pairwise

from pydantic_core import from_json, to_json

from bot.errors import UserError
from bot.experiments.trial import billed
from bot.meeting import events as e
from bot.meeting import voting
from bot.meeting.minutes import without_a_model
from bot.meeting.modes import mode_of
from bot.meeting.role_play_drift import delivered
from bot.meeting.state import State
from bot.spaces.cel import evaluate
from bot.spaces.variables import Values
from bot.storage.log import Log

ALWAYS = ("completed", "rounds", "tokens", "cost", "seconds")
CORRECT, JUDGE, WINS = "correct", "judge", "wins"
JUDGED = (JUDGE, WINS)
LESS_IS_BETTER = ("rounds", "tokens", "cost", "seconds")
IN_EXPRESSIONS = (*ALWAYS, "reason", "answer", "vars")
SCALES = dict.fromkeys(LESS_IS_BETTER, (0, math.inf)) | {JUDGE: (1, 10), WINS: (0, 1)}
OF_VARIABLE = "vars."


def standard(log: Log) -> Values:
    """Return the measures that every finished meeting has."""
    state = log.state
    assert state.ending
    return {
        "completed": state.ending.reason == "completed",
        "rounds": state.round,
        "tokens": billed(state),
        "cost": state.spend.billed / 1e6,
        "seconds": _seconds(log),
    }


def from_expressions(log: Log, expressions: dict[str, str]) -> tuple[Values, list[str]]:
    """Evaluate the user's own measures on shared data. Return their values, and any errors."""
    state = log.state
    assert state.ending
    context = standard(log) | {"reason": state.ending.reason, "answer": conclusion(log)}
    values: Values = dict.fromkeys(expressions)
    errors = []
    for name, text in expressions.items():
        try:
            value = evaluate(text, {**context, "vars": state.variables.shared})
            values[name] = from_json(to_json(value, inf_nan_mode="null", bytes_mode="hex"))
        except UserError as error:
            errors.append(f"'{name}' has no value: {error}.")
    return values, errors


def conclusion(log: Log, with_reasons: bool = False) -> str:
    """Return the decision in the minutes or, if no model wrote minutes, the last kept turn."""
    state = log.state
    if mode_of(state.space).ends_with_vote:
        return _council_answer(state, with_reasons)
    written = [event for event, _ in log.events() if isinstance(event, e.MinutesWritten)]
    if written and (shaped := written[-1].shaped):
        reasons = shaped.reasons if with_reasons else ()
        return "\n".join(each.text for each in (*reasons, shaped.decision))
    author = mode_of(state.space).author(state.space)
    if written and (author or written[-1].text != without_a_model(state, 0).text):
        return written[-1].text
    turns = state.kept_turns(author)
    last = state.text(turns[-1]) if turns else ""
    return delivered(last) if author else last


def _council_answer(state: State, with_reasons: bool) -> str:
    """Return the answer that won the vote. Its reasons are its first holder's turn."""
    for winner in voting.standing(state).positions[:1]:
        return state.text(winner.turns[0]) if with_reasons else f"Answer: {winner.answer}"
    return ""


def _seconds(log: Log) -> float:
    """Return the meeting's duration, without the time when it was stopped, paused or crashed."""
    gaps = (
        later.time - earlier.time
        for earlier, later in pairwise(log.entries)
        if not isinstance(later.events[0], e.Reopened | e.Resumed | e.BillMissing)
    )
    return round(sum(gaps), 3)
