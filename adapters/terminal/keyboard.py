"""The person at the keyboard, if there is one: their replies, verdicts and approvals."""

import asyncio
import getpass
import os
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from adapters.chat.cards import exact_arguments
from adapters.terminal.render import plain
from bot.meeting import commands as c
from bot.meeting.state import State, Use
from bot.meeting.values import TERMINAL, Person, Policy

NOBODY = Person(f"{TERMINAL}:nobody", "Greenroom, as nobody is at the keyboard")


def whoever_runs_this() -> Person:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = "you"
    return Person(f"{TERMINAL}:{name}", name)


class Keyboard:
    def __init__(self, console: Console) -> None:
        self.present = sys.stdin is not None and sys.stdin.isatty()
        self.replies: asyncio.Queue[str] = asyncio.Queue()
        self._console = console
        self._person = whoever_runs_this()
        self._answer: asyncio.Future[str | None] | None = None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """A line answers the open question. With none open, it is a reply to the meeting."""
        if self.present:
            asyncio.get_running_loop().add_reader(sys.stdin, self._read)
        try:
            yield
        finally:
            self._leave()

    async def vote(self, state: State, use: Use) -> c.Vote:
        show = self._console.print
        show(
            plain(f"{state.caller(use)} asks to run {use.call.tool}, which writes.", "bold yellow")
        )
        show(plain(f"Reason: {use.reason or 'none given'}\n{exact_arguments(use)}"), soft_wrap=True)
        answer = await self._choose("Approve? [y/N]", {"y": "yes", "n": "no", "": "no"})
        return c.Vote(use.id, self._person if answer else NOBODY, answer == "yes", Policy())

    async def judge(self, state: State) -> c.Judge:
        review = len(state.reviews) - 1
        choices = {"a": "accept", "r": "revise", "c": "continue", "": "accept"}
        while answer := await self._choose(
            "[A]ccept, [r]evise, or [c]ontinue without me?", choices
        ):
            if answer != "revise":
                return c.Judge(review, self._person, "accept" if answer == "accept" else "leave")
            if note := await self._ask("What should change?"):
                return c.Judge(review, self._person, "revise", note)
        self._console.print(plain("Nobody is at the keyboard: going on without a critic.", "dim"))
        return c.Judge(review, NOBODY, "leave")

    async def _choose(self, question: str, choices: dict[str, str]) -> str | None:
        while (typed := await self._ask(question)) is not None:
            if choice := (choices | {word: word for word in choices.values()}).get(typed.lower()):
                return choice
        return None

    async def _ask(self, question: str) -> str | None:
        if not self.present:
            return None
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed before it is no answer to it
        self._answer = asyncio.get_running_loop().create_future()
        self._console.print(plain(question, "bold"), end=" ")
        return await self._answer

    def _read(self) -> None:
        try:
            data = os.read(sys.stdin.fileno(), 65536)
        except OSError:
            data = b""
        line = data.decode(errors="replace").strip()
        if not data:
            self._leave()
        if self._answer and not self._answer.done():
            self._answer.set_result(line if data else None)
        elif line:
            self.replies.put_nowait(line)

    def _leave(self) -> None:
        if self.present:
            asyncio.get_running_loop().remove_reader(sys.stdin)
        self.present = False
