"""A meeting as people read it: its messages, and a word on where it and each agent stand."""

from dataclasses import dataclass
from typing import Literal

from bot.meeting import events as e
from bot.meeting.order import yet_to_speak
from bot.meeting.state import State, Use
from bot.meeting.values import Outcome, Reason
from bot.text import shorten

GREENROOM = "Greenroom"
CUT = "This turn was cut off at its token limit."

Origin = Literal["agent", "minutes", "person", "greenroom"]

ENDINGS: dict[Reason, str] = {
    "completed": "The meeting is complete",
    "token_limit": "The meeting was cut short by its token limit",
    "stopped": "The meeting was stopped",
    "failed": "The meeting failed",
}
OUTCOMES: dict[Outcome, str] = {
    "ok": "done",
    "error": "failed",
    "denied": "denied",
    "cancelled": "cancelled",
    "unknown": "outcome unknown",
}


@dataclass(frozen=True)
class Message:
    type: Literal["text", "tool_call", "system"]
    origin: Origin
    sender: str
    content: str
    time: float
    cut: bool = False


def message(state: State, event: e.Event, time: float) -> Message | None:
    """The message that an event makes, if any. `state` may be any from that event on."""
    match event:
        case e.Started(by=by, topic=text) | e.Replied(by, text) | e.Asked(by, text):
            return Message("text", "person", by.name, text, time)
        case e.Reviewed(by, "revise", note):
            return Message("text", "person", by.name, f"Revise: {note}", time)
        case e.Spoke(number, text, cut):
            turn = state.turns[number]
            origin: Origin = "minutes" if turn.purpose == "minutes" else "agent"
            return Message("text", origin, turn.speaker, text, time, cut)
        case e.ToolFinished(number):
            use = state.uses[number]
            return Message("tool_call", "agent", state.caller(use), tool_line(use, event), time)
        case e.Briefed(left_out=left_out) if left_out:
            return Message("system", "greenroom", GREENROOM, " ".join(left_out), time)
        case e.Ended(again=False):
            return Message("system", "greenroom", GREENROOM, ending_line(event), time)
    return None


def tool_line(use: Use, end: e.ToolFinished) -> str:
    line = f"{use.call.tool} {shorten(use.call.arguments, 100)} → {OUTCOMES[end.outcome]}"
    if end.by:
        return f"{line} by {end.by.name}"
    if end.outcome == "unknown":
        return f"{line}. {shorten(end.result, 150)} Check what happened: it will not run again."
    return f"{line}: {shorten(end.result, 150)}" if end.outcome == "error" else line


def ending_line(ending: e.Ended) -> str:
    by = f" by {ending.by.name}" if ending.by else ""
    return f"{ENDINGS[ending.reason]}{by}. {ending.detail}".strip()


def status(state: State) -> str:
    if state.ending:
        return state.ending.reason.replace("_", " ")
    if state.paused:
        return f"paused by {state.paused.by.name}"
    waits = {
        "reading": "reading the thread",
        "approval": "waiting for approval",
        "review": "waiting for a critic",
    }
    doing = (f"{state.turns[turn].speaker} is {_activity(state, turn)}" for turn in state.open)
    return waits.get(state.phase) or ", ".join(doing) or "finishing a write"


def agent_status(state: State, name: str) -> str:
    if state.ending:
        return "done"
    for turn in state.open:
        if state.turns[turn].speaker == name:
            return "paused" if state.paused else _activity(state, turn)
    return "waiting to speak" if name in yet_to_speak(state) and not state.aside else "listening"


def _activity(state: State, turn: int) -> str:
    uses = [use for use in state.unfinished if use.turn == turn]
    if any(use.awaits_approval for use in uses):
        return "waiting for approval"
    if uses:
        return f"using {uses[0].call.tool}"
    return "waiting for the model" if state.open[turn].retry else "writing"
