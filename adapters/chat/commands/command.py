"""A `/greenroom` command, as its handler gets it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from adapters.chat.context import ChatContext
from bot.meeting.values import Person, Place


@dataclass(frozen=True)
class Invocation:
    id: str  # the same if the platform delivers it again
    place: Place
    by: Person
    text: str  # what follows the command's name


@dataclass(frozen=True)
class ChatCommand:
    summary: str
    answer: Callable[
        [ChatContext, Invocation], Awaitable[str]
    ]  # in Markdown, for this person alone
    takes: str = ""  # a hint at what may follow its name, in up to 100 characters
