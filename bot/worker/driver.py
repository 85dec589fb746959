"""Takes a meeting's steps until it ends or waits for a person."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import structlog
from redis.exceptions import RedisError

from bot import clock, tracing
from bot.archive import filing
from bot.cancellation import cancel, to_the_end
from bot.errors import UserError
from bot.knowledge.bases import Bases
from bot.llm.client import Models
from bot.meeting import commands as c
from bot.meeting.steps import RunTool, Speak, Step, is_busy, steps
from bot.meeting.timers import deadline
from bot.project import Project
from bot.storage.entries import FormatTooNewError
from bot.storage.log import Log
from bot.storage.store import Store
from bot.tools.toolbox import Toolbox
from bot.worker.admission import Admission
from bot.worker.back_pressure import Pacer
from bot.worker.model_call import ModelCaller
from bot.worker.tool_call import run_tool_call
from bot.worker.tool_context import MeetingToolContext

logger = structlog.get_logger()


@dataclass(frozen=True)
class Driver:
    """Runs a meeting's model calls and tool calls."""

    project: Project
    store: Store
    models: Models
    bases: Bases
    toolbox: Toolbox
    pacer: Pacer

    async def drive(
        self, log: Log, on_text: Callable[[int, str], None] | None = None
    ) -> int | None:
        """Runs steps until none is left, under the caller's lease.

        Returns the log's length, or None if the meeting still has work to do.
        """
        await log.submit(c.TakeOver())
        async with Admission(self.project, self.store, log, self.pacer) as admission:
            services = self.project, self.store, self.models, self.toolbox, self.bases
            caller = ModelCaller(*services, log, admission, on_text)
            changed = asyncio.Event()  # set when the log grows, or a step ends
            with log.watched_by(changed.set):
                length = await self._follow(log, caller, changed)
        if (log.state.ending or log.state.results.versions) and not log.state.start.experiment:
            await filing.file(self.store, log)
        return length

    async def _follow(self, log: Log, caller: ModelCaller, changed: asyncio.Event) -> int | None:
        running: dict[Step, asyncio.Task[None]] = {}
        tried: dict[Step, int] = {}  # a step that changed nothing waits for the log to grow
        rewinds = log.rewinds
        try:
            while log.rewinds == rewinds:
                if (due := deadline(log.state)) and due <= clock.now():
                    await log.submit(c.CheckDeadlines())
                changed.clear()
                for step in [step for step, task in running.items() if task.done()]:
                    running.pop(step).result()
                for step in steps(log.state):
                    if step not in running and tried.get(step) != log.length:
                        tried[step] = log.length
                        running[step] = asyncio.create_task(self._run_step(step, log, caller))
                        running[step].add_done_callback(lambda _: changed.set())
                if not running:
                    return None if is_busy(log.state) else log.length
                due = deadline(log.state)
                with suppress(TimeoutError):
                    async with asyncio.timeout(due and due - clock.now()):
                        await changed.wait()
            return None  # its steps were for entries that a failover has lost
        finally:
            await to_the_end(asyncio.gather(*map(cancel, running.values())))

    async def _run_step(self, step: Step, log: Log, caller: ModelCaller) -> None:
        rewinds = log.rewinds
        try:
            match step:
                case Speak(turn):
                    _trace(log, turn)
                    await caller.call_for(turn)
                case RunTool(execution):
                    call = log.state.executions[execution]
                    _trace(log, call.turn)
                    services = self.project, self.store, self.bases
                    context = MeetingToolContext(*services, log, call.turn, call)
                    await run_tool_call(self.toolbox, context)
        except (RedisError, FormatTooNewError):
            raise
        except UserError as error:
            await log.submit(c.Fail(self.project.secrets.hide_in_error(str(error))))
        except Exception as error:
            if log.rewinds != rewinds:
                return
            # Trying again would most likely fail again, and might be paid for each time.
            logger.exception("A step failed")
            why = f"Greenroom had an internal error ({type(error).__name__}); its log has more."
            await log.submit(c.Fail(why))


def _trace(log: Log, turn: int) -> None:
    tracing.enter(tracing.Meeting(log.id, log.entries[0].time, log.state.turns[turn].speaker))
