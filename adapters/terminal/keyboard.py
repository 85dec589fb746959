"""The person at the keyboard, if there is one: their replies, verdicts and approvals."""

import asyncio
import getpass
import json
import os
import re
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from adapters.chat.render.write_cards import exact_arguments
from adapters.terminal import render
from adapters.terminal.render import plain
from bot.meeting import commands as c
from bot.meeting.state import Breach, State, ToolExecution
from bot.meeting.values import TERMINAL, Person, Policy
from bot.meeting.waits.task_card import seat_line
from bot.tools.tool import exact

NOBODY = Person(f"{TERMINAL}:nobody", "Greenroom, as nobody is at the keyboard")


def current_user() -> Person:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = "you"
    return Person(f"{TERMINAL}:{name}", name)


class Keyboard:
    def __init__(self, console: Console, hide: Callable[[str], str], attended: bool = True) -> None:
        self.present = attended and sys.stdin is not None and sys.stdin.isatty()
        self.replies: asyncio.Queue[str] = asyncio.Queue()
        self._console = console
        self._hide = hide
        self._person = current_user()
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

    async def vote(self, state: State, execution: ToolExecution, policy: Policy) -> c.Command:
        if not self.present:
            return c.Deny(execution.id, c.Responder(NOBODY, policy))
        show, standing = self._console.print, c.Responder(self._person, policy)
        show(
            plain(
                f"{state.caller(execution)} asks to run {execution.call.tool}, which writes.",
                "bold yellow",
            )
        )
        show(
            plain(f"Reason: {execution.reason or 'none given'}\n{exact_arguments(execution)}"),
            soft_wrap=True,
        )
        choices = {"y": "yes", "n": "no", "r": "reason", "e": "edit", "": "no"}
        match await self._choose("Approve? [y]es, [N]o, no with a [r]eason, or [e]dit:", choices):
            case "yes":
                return c.Approve(execution.id, standing)
            case "edit":
                typed = (
                    await self._ask("Arguments, as JSON on one line:") or execution.call.arguments
                )
                return c.EditWrite(
                    execution.id, standing, exact(typed, json.loads(execution.call.schema))
                )
            case "reason":
                return c.Deny(execution.id, standing, await self._ask("Reason:") or "")
        return c.Deny(execution.id, standing)

    async def look_into(self, execution: ToolExecution, policy: Policy) -> c.Command | None:
        """None leaves the outcome unknown."""
        standing = c.Responder(self._person, policy)
        question = f"Did {execution.call.tool} work? [y]es, [n]o, run it [a]gain, or [S]kip:"
        answer = await self._choose(
            question, {"y": "yes", "n": "no", "a": "again", "s": "skip", "": "skip"}
        )
        if answer == "again":
            return c.RunAgain(execution.id, standing)
        return (
            c.Confirm(execution.id, standing, answer == "yes") if answer in ("yes", "no") else None
        )

    async def judge(self, state: State) -> c.Judge:
        number, review = len(state.reviews) - 1, state.reviews[-1]
        choices, accepting = {"r": "revise", "c": "continue"}, "[A]ccept"
        if review.choosing:
            accepting = f"Choose 1 to {len(review.turns)}"
            for choice, turn in enumerate(review.turns, 1):
                choices[str(choice)] = str(choice)
                if self.present:
                    self._console.print(render.turn(state, f"Draft {choice}", state.text(turn)))
        else:
            choices |= {"a": "accept", "": "accept"}
        while answer := await self._choose(
            f"{accepting}, [r]evise, or [c]ontinue without me?", choices
        ):
            if answer == "continue":
                return c.Judge(number, self._person, "leave")
            if answer != "revise":
                return c.Judge(
                    number, self._person, "accept", choice=int(answer) if review.choosing else 0
                )
            if note := await self._ask("What should change?"):
                return c.Judge(number, self._person, "revise", note)
        return c.Judge(number, NOBODY, "leave", "Nobody is at the keyboard.")

    async def rule_on(self, state: State, breach: Breach) -> c.RuleOn:
        event = breach.event
        if self.present and event.turn is not None:
            self._console.print(
                render.turn(state, state.turns[event.turn].speaker, state.text(event.turn))
            )
        if self.present and event.use is not None:
            self._console.print(
                plain(exact_arguments(state.uses[event.use].public)), soft_wrap=True
            )
        answer = await self._choose("Allow it? [y]es or [N]o:", {"y": "yes", "n": "no", "": "no"})
        return c.RuleOn(breach.id, self._person if answer else NOBODY, answer == "yes")

    async def settle_card(self, state: State) -> c.Command:
        number, card = len(state.cards) - 1, state.cards[-1]
        choices = {"s": "start", "e": "edit", "c": "cancel", "": "start"}
        answer = await self._choose("[S]tart, [e]dit or [c]ancel?", choices)
        if answer == "cancel":
            return c.CancelCard(number, self._person)
        if answer != "edit":
            return c.StartCard(number, self._person if answer else NOBODY)
        self._console.print(plain("Press Enter to keep what is there.", "dim"))
        task = await self._ask("Task:") or card.task
        cast = [
            await self._ask(f"Who {does} (NAME: BOUNDARY):") or seat_line(role)
            for does, role in zip(("instructs", "solves"), card.roles, strict=True)
        ]
        steps = re.split("[;；]", await self._ask("Steps, with ';' between them:") or "")
        plan = "\n".join(
            f"{n}. {step}" for n, step in enumerate(filter(None, map(str.strip, steps)), 1)
        )
        return c.EditCard(number, self._person, task, plan or card.plan, tuple(cast))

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
        answer = await self._answer
        return answer and self._hide(answer)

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
            self.replies.put_nowait(self._hide(line))

    def _leave(self) -> None:
        if self.present:
            asyncio.get_running_loop().remove_reader(sys.stdin)
        self.present = False
