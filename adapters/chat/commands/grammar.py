"""What the words after a mention ask for."""

import difflib
import re

from bot.errors import UserError
from bot.meeting.mention_intent import addressed
from bot.project.space_repository import SpaceRepository
from bot.text import normalize


def word(text: str) -> str:
    """Normalises text for matching a command, since phones add capitals and full stops."""
    return normalize(text).strip(" .!。`*_,:")


def assignments(text: str) -> str | None:
    """What follows "set", if that is NAME=VALUE. "Set up billing, where a=b" is a topic."""
    found = re.match(
        r"(?is)set\s+(`?(?:[^\s=＝]+|[^=＝\n.,]{1,70}\.[^\s=＝]+)\s*[=＝].*)", text.strip()
    )
    return found[1] if found else None


def space_and_topic(text: str, spaces: SpaceRepository) -> tuple[str | None, str]:
    """Splits "SPACE: TOPIC". A topic may have a colon too, but a misspelt space is an error."""
    name, topic = addressed(text)
    if name and spaces.has(name):
        return name, topic
    known = {normalize(each): each for each in spaces.names}
    if close := difflib.get_close_matches(normalize(name), known, n=1, cutoff=0.85):
        raise UserError(f"There is no space '{name}'. Did you mean '{known[close[0]]}'?")
    return None, text
