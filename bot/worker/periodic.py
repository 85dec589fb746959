"""Work that recurs. Every process does it, so it must be safe to do twice at once."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import structlog
from redis.exceptions import RedisError

from bot.cancellation import cancel, to_the_end
from bot.storage.redis_errors import diagnosis

logger = structlog.get_logger()

PAUSE_AFTER_ERROR = 5

Work = Callable[[], Coroutine[Any, Any, object]]


class Jobs:
    """The longer work that a recurring task has started in this process, by name."""

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, work: Work) -> None:
        """Starts the work, unless that of the same name is still running."""
        if name not in self._tasks:
            self._tasks[name] = asyncio.create_task(_logging_errors(name, work))
            self._tasks[name].add_done_callback(lambda _: self._tasks.pop(name))

    async def close(self) -> None:
        """Cancels every job, and waits for it to end."""
        await to_the_end(asyncio.gather(*map(cancel, self._tasks.values())))


async def every(seconds: float, name: str, work: Callable[[Jobs], Awaitable[object]]) -> None:
    """Does the work now, and again after each pause, until cancelled. It outlasts any error."""
    jobs = Jobs()
    try:
        while True:
            try:
                await work(jobs)
            except RedisError:
                pass  # the process's health check logs it once
            except Exception:
                logger.exception("A job failed, and will be tried again", job=name)
                await asyncio.sleep(PAUSE_AFTER_ERROR)
            await asyncio.sleep(seconds)
    finally:
        await jobs.close()


async def _logging_errors(name: str, work: Work) -> None:
    try:
        await work()
    except RedisError as error:
        logger.warning(f"{diagnosis(error).cause} This will be tried again", job=name)
    except Exception:
        logger.exception("A job failed, and will be tried again", job=name)
        await asyncio.sleep(PAUSE_AFTER_ERROR)
