"""The lines that `--json` prints, and that the API streams."""

import json
from typing import Any

from bot.app import Log
from bot.meeting import events as e
from bot.meeting.messages import message
from bot.meeting.state import State

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def ending_of(log: Log) -> dict[str, Any]:
    """The last line of a meeting that has ended."""
    ending, spend = log.state.ending, log.state.spend
    assert ending
    return {
        "type": "ended",
        "conversation": log.id,
        "reason": ending.reason,
        "truncated": ending.reason != "completed",
        "tokens": spend.tokens,
        "unconfirmed_tokens": spend.unconfirmed,
        "cost": spend.cost / 1e6,
        "variables": log.state.variables.shared,
        "detail": ending.detail,
        **({"outcome": ending.outcome} if ending.outcome else {}),
        **({"files": files} if (files := log.state.files.texts()) else {}),
    }


def line_for(state: State, event: e.Event, time: float) -> dict[str, Any] | None:
    """An event's line, if any. Only a turn is a "message", so that a script can count them."""
    if isinstance(event, e.Started | e.Ended) or not (said := message(state, event, time)):
        return None
    kinds = {"agent": "message", "person": "reply", "critic": "review"}
    by_origin = said.type == "text" or said.origin in ("rule", "variable")
    kind = kinds.get(said.origin, said.origin) if by_origin else said.type
    line: dict[str, Any] = {
        "type": kind,
        "sender": said.sender,
        "content": said.content,
        "time": said.time,
    }
    marks = {"turn": said.turn, "cut": said.cut}
    facts = {"calls": said.calls, "result": said.result}
    line |= {name: fact for name, fact in facts.items() if fact is not None}
    return line | {name: mark for name, mark in marks.items() if mark}


def json_line(value: object) -> str:
    """Readable in any script. Characters that some readers take for a line's end are escaped."""
    return json.dumps(value, ensure_ascii=False).translate(_ESCAPES)


def print_json(value: object) -> None:
    """Prints one line of JSON."""
    print(json_line(value), flush=True)
