"""The history as one speaker sees it.

Each item of the history always gives the same messages, and the history only grows. So a
speaker's prompt starts with its previous one, and providers' caches hit.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from bot.meeting import events as e
from bot.meeting.state import Item, State, ToolRound, Use
from bot.meeting.values import Turn
from bot.spaces.wording import Wording

Message = dict[str, Any]

RESULT_CHARACTERS = 8000


def prompt(state: State, turn: Turn) -> list[Message]:
    wording = Wording(state.space, state.start.topic)
    role = None if turn.purpose == "minutes" else state.space.role(turn.speaker)
    system = wording("system", role=role) if role else wording("secretary")
    opening = wording(
        "opening",
        by=state.start.by.name,
        variables=state.start.variables,
        private=role.variables if role else {},
    )
    messages = [{"role": "system", "content": system}, _told(opening)]
    for item in state.history:
        messages += _seen(state, item, turn, wording)
    return messages


def wire_name(tool: str) -> str:
    """Providers allow 64 ASCII letters, digits, '-' and '_' in a tool's name."""
    plain = tool.replace(".", "__", 1)
    if re.fullmatch(r"[\w-]{1,64}", plain, re.ASCII):
        return plain
    digest = hashlib.sha256(tool.encode()).hexdigest()[:8]
    return re.sub(r"[^\w-]", "_", plain, flags=re.ASCII)[:55] + "_" + digest


def _seen(state: State, item: Item, viewer: Turn, wording: Wording) -> Iterator[Message]:
    match item:
        case e.TurnOpened(turn) if _same_speaker(turn, viewer):
            yield _told(wording(f"cue_{turn.purpose}", turn=turn))
        case e.Spoke(turn, text) if _same_speaker(state.turns[turn], viewer):
            yield {"role": "assistant", "content": text}
        case e.Spoke(turn, text):
            # Some servers ignore `name`, so the speaker goes in the content.
            yield _told(f"{state.turns[turn].speaker}: {text}")
        case e.Replied(by, text) | e.Asked(by, text):
            yield _told(wording("reply", by=by.name, text=text))
        case e.Reviewed(by, note=note):
            yield _told(wording("revision", by=by.name, note=note))
        case e.Briefed(quotes=quotes) if quotes:
            yield _told(wording("quotes", quotes=quotes))
        case ToolRound(uses) if _same_speaker(state.turns[uses[0].turn], viewer):
            calls = [_tool_call(use) for use in uses]
            yield {"role": "assistant", "content": uses[0].reason or None, "tool_calls": calls}
            for call, use in zip(calls, uses, strict=True):
                yield {"role": "tool", "tool_call_id": call["id"], "content": _result(use, wording)}
        case ToolRound(uses):
            for use in uses:
                arguments = _cut(use.call.arguments, wording)
                who, result = state.caller(use), _result(use, wording)
                yield _told(wording("used", by=who, use=use, arguments=arguments, result=result))


def _same_speaker(one: Turn, other: Turn) -> bool:
    """A role may share the secretary's name."""
    return (one.speaker, one.purpose == "minutes") == (other.speaker, other.purpose == "minutes")


def _tool_call(use: Use) -> Message:
    function = {"name": wire_name(use.call.tool), "arguments": use.call.arguments}
    return {"id": use.call.reference or f"call_{use.id}", "type": "function", "function": function}


def _result(use: Use, wording: Wording) -> str:
    assert use.end
    return wording(f"result_{use.end.outcome}", by=use.end.by, text=_cut(use.end.result, wording))


def _cut(text: str, wording: Wording) -> str:
    if len(text) <= RESULT_CHARACTERS:
        return text
    return wording("truncated", text=text[:RESULT_CHARACTERS], length=len(text))


def _told(content: str) -> Message:
    return {"role": "user", "content": content}
