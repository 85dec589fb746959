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
    r"(?i)(?:please |I(?:['’]ll| will)? )?(?:(?P<verb>take|give|assign|drop|done) )?(?:the )?action"
    r"(?: #?(?P<number>\d{1,3}))?:?(?: to)?(?: is)?(?P<done> done)?(?:,? (?:due|by) (?P<due>.+))?"
)


def meant(incoming: IncomingMessage, state: State) -> c.CorrectMinutes | c.ChangeAction | None:
    """The correction or the change that a mention plainly asks for."""
    if state.results.versions and (found := _CORRECTION.fullmatch(incoming.text.strip())):
        return c.CorrectMinutes(incoming.by, found[1])
    words = " ".join(incoming.words.split()).strip(" .!")
    if not (state.results.actions and (found := _ACTION.fullmatch(words))):
        return None
    verb, due = (found["verb"] or "").lower(), found["due"] or ""
    if incoming.people[1:] or (verb in ("give", "assign") and not incoming.people):
        raise UserError("To give an action to someone, mention that one person with @.")
    owner = incoming.by if verb == "take" else next(iter(incoming.people), None)
    status: ActionStatus | None = "dropped" if verb == "drop" else None
    if verb == "done" or found["done"]:
        status = "done"
    number = int(found["number"]) if found["number"] else None
    return (
        c.ChangeAction(incoming.by, number, status, owner, due) if status or owner or due else None
    )
