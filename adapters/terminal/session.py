"""Drives one meeting, and no other, in front of whoever started it."""

import asyncio
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from adapters.terminal.keyboard import Keyboard, current_user, terminal_caller
from adapters.terminal.render import plain
from adapters.terminal.requests import ask
from adapters.terminal.views import View
from bot import clock
from bot.app import App, Log, foreground, meetings, requests, task_data
from bot.cancellation import unless
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.meeting.timers import deadline
from bot.meeting.waits import blocking_request, pending_requests, request_at
from bot.meeting.waits.request import Request

SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interruption:
    """Handles Ctrl-C. The first stops meetings cleanly, and a second exits at once."""

    def __init__(self) -> None:
        self.status = 0  # to exit with
        self.received = asyncio.Event()
        for number in SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self.receive, number)

    def receive(self, number: int) -> None:
        """Records a signal, and restores the default handlers for the next one."""
        self.status = 128 + number
        self.received.set()
        for each in SIGNALS:
            asyncio.get_running_loop().remove_signal_handler(each)
            signal.signal(each, signal.SIG_DFL)


@dataclass
class Session:
    """Shows a meeting as it goes, and passes on what the person types."""

    app: App
    log: Log
    view: View
    interruption: Interruption
    shown: int = 0  # entries of the log
    attended: bool = True
    convened: Log | None = None  # a meeting that the person has started on this one
    _asked: set[str] = field(default_factory=set)

    async def hold(self) -> None:
        """Runs the meeting until it ends. One that was interrupted can be resumed."""
        await foreground.hold(self.app, self.log, self._hold)
        with suppress(BrokenPipeError):
            self.view.finish(self.log)

    async def _hold(self) -> bool:
        hide = self.app.project.secrets.hide
        keyboard = Keyboard(self.view.console, hide, attended=self.attended)
        try:
            with keyboard.listening():
                typing = unless(self._stop_if_interrupted(), self._relay(keyboard))
                await unless(unless(self._watch(), typing), self._play(keyboard))
        finally:
            self.view.clear()
        return True

    async def _play(self, keyboard: Keyboard) -> None:
        log = self.log
        while True:
            driving = foreground.drive(self.app, log, self._writing if self.view.streams else None)
            await unless(self._ask_during_calls(keyboard), driving)
            self._catch_up()
            state = log.state
            optional = (each for each in pending_requests(state) if not each.status)
            if request := next((each for each in optional if each.key not in self._asked), None):
                self._asked.add(request.key)
                await self._ask(keyboard, request, self.interruption.received.wait())
            elif state.ending and not state.unfinished:
                return
            elif state.paused:
                await unless(self._until_too_late(state), log.until(lambda now: not now.paused))
            elif request := blocking_request(state):
                await self._ask(keyboard, request, self._until_too_late(state))
            elif state.incident.wait:
                await self._until_too_late(state)

    async def _ask_during_calls(self, keyboard: Keyboard) -> None:
        """Asks what a tool call is kept open for, since the driver does not return meanwhile."""

        def held(state: State) -> Request | None:
            calls = (each for each in state.unfinished if each.awaits_input)
            waiting = pending_requests(state) if any(calls) else []
            return next((each for each in waiting if each.is_held), None)

        while True:
            await self.log.until(held)
            if request := held(self.log.state):
                self._catch_up()
                self.view.clear()
                await self._ask(keyboard, request, self._until_answered(request))

    async def _until_answered(self, request: Request) -> None:
        await self.log.until(lambda now: not request_at(request.key, now).is_pending)

    async def _ask(
        self, keyboard: Keyboard, request: Request, too_late: Coroutine[Any, Any, object]
    ) -> None:
        policy = requests.policy_for(self.app, request)
        answer = await unless(too_late, ask(keyboard, self.view.console, request, policy))
        if answer and answer.code:
            caller, code, fields = answer
            with self._showing_errors():
                self.convened = await requests.respond(
                    self.app, caller, self.log, code=code, number=request.number, fields=fields
                )

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.view.console.print(plain(str(error), "yellow"))

    async def _until_too_late(self, state: State) -> None:
        """Waits until the meeting starts to close, ends, stops waiting, or reaches its deadline."""
        due, before = deadline(state), (state.ending, state.closing, state.incident.wait)
        with suppress(TimeoutError):
            async with asyncio.timeout(due and due - clock.now()):
                await self.log.until(
                    lambda now: (now.ending, now.closing, now.incident.wait) != before
                )

    async def _relay(self, keyboard: Keyboard) -> None:
        while True:
            line, caller = await keyboard.replies.get(), terminal_caller()
            with self._showing_errors():
                if line.startswith("/set "):
                    lines = [line.removeprefix("/set ")]
                    await task_data.assign_in(self.app, caller, self.log, lines)
                elif line.strip() == "/check":
                    await meetings.send(self.app, self.log, c.CheckNow(caller.person))
                else:
                    await meetings.send(self.app, self.log, c.Reply(caller.person, line))

    async def _stop_if_interrupted(self) -> None:
        await self.interruption.received.wait()
        await foreground.interrupt(self.log, current_user())
        for execution in self.log.state.unfinished:
            print(f"Waiting for the write {execution.call.tool} to finish…", file=sys.stderr)
        await asyncio.Future()  # the meeting's own loop sees the ending, and returns

    async def _watch(self) -> None:
        while True:
            self._catch_up()
            await self.log.grown(self.shown)

    def _catch_up(self) -> None:
        news, self.shown = list(self.log.events(self.shown)), self.log.length
        try:
            for event, when in news:
                self.view.happened(self.log.state, event, when)
        except OSError:  # nobody reads this any more, so nothing more is paid for
            self.interruption.receive(signal.SIGPIPE)

    def _writing(self, turn: int, text: str) -> None:
        self._catch_up()
        self.view.writing(self.log.state, turn, text)
