"""Work that recurs. Docket keeps its time in Redis, and gives each run to one process."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

import structlog
from docket import Docket, Perpetual
from redis.exceptions import RedisError

from bot.cancellation import cancel, to_the_end

logger = structlog.get_logger()

PAUSE_AFTER_ERROR = 5

Work = Callable[[], Coroutine[Any, Any, object]]


class Jobs:
    """The work that periodic tasks have started in this process, by name."""

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, work: Work) -> None:
        """Starts the work, unless that of the same name is still running."""
        if name not in self._tasks:
            self._tasks[name] = asyncio.create_task(_logging_errors(name, work))
            self._tasks[name].add_done_callback(lambda _: self._tasks.pop(name))

    async def close(self) -> None:
        """Cancels every job, and waits for it to end."""
        while self._tasks:
            await to_the_end(asyncio.gather(*map(cancel, self._tasks.values())))


@dataclass(frozen=True)
class Periodic:
    """A recurring task. Its `work` may start longer jobs of its own."""

    name: str  # Docket stores it
    when: Perpetual
    work: Callable[[Jobs], Awaitable[object]]

    def register(self, docket: Docket, jobs: Jobs) -> None:
        """Adds the task to Docket. It only starts a job, as a slow task delays reconnecting."""

        async def work() -> None:
            await self.work(jobs)

        async def task(when: Perpetual = self.when) -> None:
            jobs.start(self.name, work)

        task.__name__ = self.name
        docket.register(task)


async def _logging_errors(name: str, work: Work) -> None:
    try:
        await work()
    except RedisError as error:
        logger.warning("Redis did not answer; this will be tried again", job=name, error=str(error))
    except Exception:
        logger.exception("A job failed, and will be tried again", job=name)
        await asyncio.sleep(PAUSE_AFTER_ERROR)
