"""A `/greenroom` command, as its handler gets it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from adapters.chat.desk import Desk
from bot.meeting.values import Person, Place


@dataclass(frozen=True)
class Request:
    id: str  # the same if the platform delivers it again
    place: Place
    by: Person
    text: str  # what follows the command's name


@dataclass(frozen=True)
class Verb:
    summary: str
    answer: Callable[[Desk, Request], Awaitable[str]]  # in Markdown, for this person alone
    takes: str = ""  # a hint at what may follow its name, in up to 100 characters
