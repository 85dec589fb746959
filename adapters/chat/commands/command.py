"""A `/greenroom` command, as its handler gets it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from adapters.chat.context import ChatContext
from bot.app import Caller


@dataclass(frozen=True)
class Invocation:
    """One use of a command."""

    id: str  # the same if the platform delivers it again
    caller: Caller
    text: str  # what follows the command's name


Answer = Callable[[ChatContext, Invocation], Awaitable[str]]  # Markdown, for that person alone


@dataclass(frozen=True)
class ChatCommand:
    """A command's handler, and what a platform shows of it as people type."""

    summary: str
    answer: Answer
    takes: str = ""  # a hint at what may follow its name, in up to 100 characters
