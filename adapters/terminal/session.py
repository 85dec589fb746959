"""Drives one meeting, and no other, in front of whoever started it."""

import asyncio
import signal
from contextlib import suppress
from dataclasses import dataclass, field, replace

from adapters.terminal.keyboard import Keyboard, whoever_runs_this
from adapters.terminal.views import View
from bot.errors import Mistake, Refused
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.runtime.driver import Driver
from bot.runtime.lease import under_lease
from bot.runtime.log import STEPS, Log
from bot.runtime.race import unless

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class Session:
    driver: Driver
    log: Log
    view: View
    shown: int = 0  # entries of the log
    signalled: int | None = None
    _signal: asyncio.Event = field(default_factory=asyncio.Event)

    async def hold(self) -> None:
        """Returns once the meeting has ended. Ctrl-C stops it, and leaves it fit to resume."""
        store = self.driver.store
        if not await under_lease(store, STEPS, self.log.id, self._hold, store.lease_seconds + 1):
            raise Mistake(
                f"Another process is driving this meeting. See 'greenroom show {self.log.id}'."
            )
        self.view.finish(self.log)

    async def _hold(self) -> bool:
        keyboard, loop = Keyboard(self.view.console), asyncio.get_running_loop()
        for number in SIGNALS:
            loop.add_signal_handler(number, self._interrupt, number)
        try:
            with keyboard.listening():
                background = unless(self._watch(), unless(self._obey(), self._relay(keyboard)))
                await unless(background, self._play(keyboard))
        finally:
            self.view.rest()
        self._catch_up()
        return True

    async def _play(self, keyboard: Keyboard) -> None:
        log = self.log
        while True:
            await self.driver.drive(log, self._writing if self.view.streams else None)
            self._catch_up()
            state = log.state
            if state.ending:
                return
            if state.paused:
                await log.until(lambda state: not state.paused)
            elif command := await self._ask(keyboard, state):
                with suppress(Refused):  # it was stopped from elsewhere in the same moment
                    await log.submit(command)

    async def _ask(self, keyboard: Keyboard, state: State) -> c.Command | None:
        ended = self.log.until(lambda state: state.ending)
        for use in state.uses:
            if use.awaits_approval:
                return await unless(ended, keyboard.vote(state, use))
        if not state.in_review:
            ended.close()
            return None
        verdict = await unless(ended, keyboard.judge(state))
        return verdict and replace(verdict, note=self.driver.project.secrets.hide(verdict.note))

    async def _relay(self, keyboard: Keyboard) -> None:
        while True:
            text = self.driver.project.secrets.hide(await keyboard.replies.get())
            await self.log.submit(c.Reply(whoever_runs_this(), text))

    async def _obey(self) -> None:
        await self._signal.wait()
        with suppress(Refused):
            await self.log.submit(c.Stop(whoever_runs_this()))
        await asyncio.Future()  # the meeting's own loop sees the ending, and returns

    async def _watch(self) -> None:
        while True:
            self._catch_up()
            await self.log.grown(self.shown)

    def _interrupt(self, number: int) -> None:
        """A second Ctrl-C does not wait, not even for a write."""
        self.signalled = number
        self._signal.set()
        for each in SIGNALS:
            asyncio.get_running_loop().remove_signal_handler(each)
            signal.signal(each, signal.SIG_DFL)

    def _catch_up(self) -> None:
        for event, time in self.log.events(self.shown):
            self.view.happened(self.log.state, event, time)
        self.shown = self.log.length

    def _writing(self, turn: int, text: str) -> None:
        self._catch_up()
        self.view.writing(self.log.state, turn, text)
