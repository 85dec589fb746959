"""Mentions that correct a meeting's minutes, or change one of its actions."""

import re

from adapters.chat.platform import IncomingMessage
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.meeting.values import ActionStatus

_CORRECTION = re.compile(
    r"(?is)(?:please )?(?:(?:correct|fix|amend) (?:the )?minutes\b[:：,]?"
    r"|(?:correction|correct|(?:更正|修正)(?:纪要)?) ?[:：])\s*(.*)"
)
_ACTION = re.compile(
    r"(?i)(?:please |I(?:['’]ll| will)? )?"
    r"(?:(?P<verb>take|give|assign|mark|drop|done|close|reopen) |(?P<zh_verb>认领|完成|放弃)|把)?"
    r"(?:the )?(?:action|行动)(?: ?#?(?P<number>\d{1,3}))?:?"
    r"(?:(?P<to> to| ?交给)(?P<me> me|我)?)?(?: is| as)?(?P<done> done| ?已?完成)?"
    r"(?:[,，]?(?: (?:due|by) | ?截止 ?)(?P<due>.+))?"
)
# A model would answer these as if it had made the change.
_NEAR_MISS = re.compile(
    r"(?i)(?:please )?(?:(?:take|give|assign|mark|drop|close|reopen) actions? #?\d[^?]*"
    r"|actions [#\d ,and&]+(?:are )?done)"
)
_STATUSES: dict[str, ActionStatus] = {
    **dict.fromkeys(("done", "close", "完成"), "done"),
    **dict.fromkeys(("drop", "放弃"), "dropped"),
    "reopen": "open",
}


def meant(incoming: IncomingMessage, state: State) -> c.CorrectMinutes | c.ChangeAction | None:
    """The correction or the change that a mention plainly asks for."""
    if state.results.versions and (found := _CORRECTION.fullmatch(incoming.text.strip())):
        return c.CorrectMinutes(incoming.by, found[1])
    if not state.results.actions:
        return None
    words = " ".join(incoming.words.split()).strip(" .!。！")
    if (found := _ACTION.fullmatch(words)) and (change := _change(incoming, found)):
        return change
    if _NEAR_MISS.fullmatch(words):
        raise UserError(
            "Nothing was changed. Write one change at a time, such as 'action 2 done', "
            "'drop action 2' or 'give action 2 to @PERSON'."
        )
    return None


def _change(incoming: IncomingMessage, found: re.Match[str]) -> c.ChangeAction | None:
    verb, due = (found["verb"] or found["zh_verb"] or "").lower(), found["due"] or ""
    is_mine = verb in ("take", "认领") or found["me"]
    owner = incoming.by if is_mine else next(iter(incoming.people), None)
    if incoming.people[1:] or ((verb in ("give", "assign") or found["to"]) and not owner):
        raise UserError("To give an action to someone, mention that one person with @.")
    status = "done" if found["done"] else _STATUSES.get(verb)
    number = int(found["number"]) if found["number"] else None
    return (
        c.ChangeAction(incoming.by, number, status, owner, due) if status or owner or due else None
    )
