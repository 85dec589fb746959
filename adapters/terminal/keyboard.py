"""The person at the keyboard, if there is one: their replies, and their answers to questions."""

import asyncio
import getpass
import os
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from adapters.terminal.render import plain
from bot.app import Caller
from bot.meeting.values import HERE, TERMINAL, Person, Place
from bot.text import printable


def current_user() -> Person:
    """The user of this process."""
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = "you"
    return Person(f"{TERMINAL}:{name}", name)


def terminal_caller(place: Place = HERE) -> Caller:
    """The user of this process, acting in the terminal or for a channel."""
    return Caller(current_user(), place)


def agrees(question: str) -> bool:
    """Asks for a yes or a no, outside any meeting."""
    print(printable(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


class Keyboard:
    """Reads standard input, if that is a terminal."""

    def __init__(self, console: Console, hide: Callable[[str], str], *, attended: bool) -> None:
        self.present = attended and sys.stdin is not None and sys.stdin.isatty()
        self.replies: asyncio.Queue[str] = asyncio.Queue()
        self._console = console
        self._hide = hide

        self._answer: asyncio.Future[str | None] | None = None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Reads lines during the block. Each answers the open question, or else is a reply."""
        if self.present:
            asyncio.get_running_loop().add_reader(sys.stdin, self._read)
        try:
            yield
        finally:
            self._stop_reading()

    async def ask(self, question: str) -> str | None:
        """The line that answers a question, or None if nobody is there."""
        if not self.present:
            return None
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed before it is no answer to it
        self._answer = asyncio.get_running_loop().create_future()
        self._console.print(plain(question, "bold"), end=" ")
        answer = await self._answer
        return answer and self._hide(answer)

    def _read(self) -> None:
        try:
            data = os.read(sys.stdin.fileno(), 65536)
        except OSError:
            data = b""
        line = data.decode(errors="replace").strip()
        if not data:
            self._stop_reading()
        if self._answer and not self._answer.done():
            self._answer.set_result(line if data else None)
        elif line:
            self.replies.put_nowait(self._hide(line))

    def _stop_reading(self) -> None:
        if self.present:
            asyncio.get_running_loop().remove_reader(sys.stdin)
        self.present = False
