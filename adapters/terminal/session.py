"""Drives one meeting, and no other, in front of whoever started it."""

import asyncio
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field

from adapters.terminal.keyboard import Keyboard, current_user
from adapters.terminal.render import plain
from adapters.terminal.views import View
from bot.cancellation import unless
from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting.state import State, ToolExecution
from bot.meeting.timers import deadline
from bot.meeting.values import Policy
from bot.storage.freeze import policy_now
from bot.storage.lease import under_lease
from bot.storage.log import STEPS, Log
from bot.storage.variables import assign_in
from bot.worker.driver import Driver

SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interruption:
    """The first Ctrl-C stops meetings in good order. A second does not wait for a write."""

    def __init__(self) -> None:
        self.status = 0  # to exit with
        self.came = asyncio.Event()
        for number in SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self.arrive, number)

    def arrive(self, number: int) -> None:
        self.status = 128 + number
        self.came.set()
        for each in SIGNALS:
            asyncio.get_running_loop().remove_signal_handler(each)
            signal.signal(each, signal.SIG_DFL)


@dataclass
class Session:
    driver: Driver
    log: Log
    view: View
    interruption: Interruption
    shown: int = 0  # entries of the log
    attended: bool = True
    _asked: set[int] = field(default_factory=set)

    async def hold(self) -> None:
        """Returns once the meeting has ended. One that was interrupted can be resumed."""
        store, held = self.driver.store, None
        while held is None:  # after Ctrl-Z or a laptop's sleep, the lease has to be taken again
            held = await under_lease(store, STEPS, self.log.id, self._hold, store.lease_seconds + 1)
        if not held:
            raise UserError(
                f"Another process drives this meeting. See 'greenroom show {self.log.id}'."
            )
        with suppress(BrokenPipeError):
            self.view.finish(self.log)

    async def _hold(self) -> bool:
        keyboard = Keyboard(self.view.console, self.driver.project.secrets.hide, self.attended)
        try:
            with keyboard.listening():
                background = unless(self._watch(), unless(self._obey(), self._relay(keyboard)))
                await unless(background, self._play(keyboard))
        finally:
            self.view.rest()
        return True

    async def _play(self, keyboard: Keyboard) -> None:
        log = self.log
        while True:
            await self.driver.drive(log, self._writing if self.view.streams else None)
            self._catch_up()
            try:
                if await self._looked_into(keyboard):
                    continue
                if log.state.ending and not log.state.unfinished:
                    return
                command = await unless(self._overtaken(log.state), self._ask(keyboard, log.state))
                await log.submit(command or c.Tick())
            except UserError as error:
                self.view.console.print(plain(str(error), "yellow"))

    async def _looked_into(self, keyboard: Keyboard) -> bool:
        """Asks once about each write whose outcome is unknown."""
        for execution in self.log.state.uses[self.log.state.inherited_uses :]:
            if execution.is_unknown and execution.id not in self._asked:
                self._asked.add(execution.id)
                asking = keyboard.look_into(execution, await self._policy(execution))
                if command := await unless(self.interruption.came.wait(), asking):
                    return bool(await self.log.submit(command))
        return False

    async def _policy(self, execution: ToolExecution) -> Policy:
        return await policy_now(
            self.driver.project, self.driver.store, self.log.state, execution.id
        )

    async def _ask(self, keyboard: Keyboard, state: State) -> c.Command | None:
        if state.phase == "ruling":
            return await keyboard.rule_on(state, state.asks[0])
        for execution in state.uses:
            if execution.awaits_approval and not state.paused:
                return await keyboard.vote(state, execution, await self._policy(execution))
        match state.phase:
            case "card":
                return await keyboard.settle_card(state)
            case "review":
                return await keyboard.judge(state)
            case "paused":
                await self.log.until(lambda state: not state.paused)
        return None

    async def _overtaken(self, state: State) -> None:
        """Until there is no point in waiting for an answer any longer."""
        due = deadline(state)
        with suppress(TimeoutError):
            async with asyncio.timeout(due and due - time.time()):
                await self.log.until(
                    lambda now: (now.ending, now.closing) != (state.ending, state.closing)
                )

    async def _relay(self, keyboard: Keyboard) -> None:
        while True:
            line, by = await keyboard.replies.get(), current_user()
            try:
                if line.startswith("/set "):
                    await assign_in(self.driver.store, self.log, by, [line.removeprefix("/set ")])
                else:
                    await self.log.submit(c.Reply(by, line))
            except UserError as error:
                self.view.console.print(plain(str(error), "yellow"))

    async def _obey(self) -> None:
        await self.interruption.came.wait()
        with suppress(RefusedError):
            await self.log.submit(c.Stop(current_user()))
        for execution in self.log.state.unfinished:
            if not execution.began:  # a second run, asked for after the end
                await self.log.submit(c.FinishTool(execution.id, "cancelled", ""))
                continue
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
            self.interruption.arrive(signal.SIGPIPE)

    def _writing(self, turn: int, text: str) -> None:
        self._catch_up()
        self.view.writing(self.log.state, turn, text)
