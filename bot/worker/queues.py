"""Passes conversations that are due to any process that has a worker for the queue."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

import structlog
from redis.exceptions import RedisError

from bot.cancellation import cancel, to_the_end
from bot.meeting.timers import deadline
from bot.storage import keys
from bot.storage.batching import gives_way
from bot.storage.entries import FormatTooNewError
from bot.storage.log import STEPS, ErasedError, Log
from bot.storage.redis_errors import diagnosis
from bot.storage.store import Store
from bot.storage.wake_ups import Listener
from bot.worker.periodic import PAUSE_AFTER_ERROR

logger = structlog.get_logger()

# A job returns the length of the log that it has dealt with, or None to be tried again later.
Job = Callable[[Log], Awaitable[int | None]]

SWEEP_SECONDS = 2  # at most; a short lease is looked after more often
LEASES_A_COMMAND = 1000

# KEYS: the log, the due set, and for steps the timers. ARGV: conversation, length, its deadline.
# The timer is set in the step that ends the work, so no crash can lose it.
SETTLE = """
if redis.call('XLEN', KEYS[1]) ~= tonumber(ARGV[2]) then return 0 end
if ARGV[3] then redis.call('ZADD', KEYS[3], ARGV[3], ARGV[1])
elseif KEYS[3] then redis.call('ZREM', KEYS[3], ARGV[1]) end
redis.call('SREM', KEYS[2], ARGV[1])
return 1
"""


class Queue:
    """Runs one queue's job for each conversation that is due.

    A conversation stays due until a job has handled its whole log. So only the append that makes it
    due has to wake a worker, and the sweep finds one whose wake-up was lost in a crash.
    """

    def __init__(self, store: Store, name: str, job: Job) -> None:
        self.listener = Listener(store, name)
        self._store, self._name, self._job = store, name, job
        self._tasks: set[asyncio.Task[None]] = set()
        self._attended = Counter[str]()
        self._too_new: set[str] = set()  # left to a process that can read them

    async def work(self) -> None:
        """Runs jobs until cancelled. Unfinished ones stay due for another process."""
        # The job before may be about to give its lease back.
        listening = asyncio.create_task(self.listener.listen(partial(self._start, patience=1)))
        try:
            while not listening.done():
                with suppress(RedisError):
                    await self._sweep()
                await asyncio.sleep(min(SWEEP_SECONDS, self._store.lease_seconds / 4))
            listening.result()
        finally:
            await to_the_end(self._stop(listening))

    async def _stop(self, listening: asyncio.Task[None]) -> None:
        await cancel(listening)
        await asyncio.gather(*map(cancel, self._tasks))

    async def _sweep(self) -> None:
        due: Any = await self._store.redis.smembers(keys.due(self._name))
        others = [*(due - self._attended.keys() - self._too_new)]
        for conversation in await without_lease(self._store, self._name, others):
            self._start(conversation, patience=0)

    def _start(self, conversation: str, *, patience: float) -> None:
        self._attended[conversation] += 1
        self._tasks.add(task := asyncio.create_task(self._attend(conversation, patience)))
        task.add_done_callback(self._tasks.discard)

    async def _attend(self, conversation: str, patience: float) -> None:
        try:
            with suppress(RedisError):  # it stays due
                work = partial(self._run_job, conversation)
                await self._store.under_lease(self._name, conversation, work, patience)
        finally:
            self._attended[conversation] -= 1
            if not self._attended[conversation]:
                del self._attended[conversation]

    async def _run_job(self, conversation: str) -> bool:
        structlog.contextvars.bind_contextvars(conversation=conversation)
        gives_way.set(True)
        try:
            while True:
                log = await self._store.log(conversation)
                length = await self._job(log) if log.length else 0
                if length is None or await self._settle(log, length):
                    return True
        except ErasedError:
            return True
        except FormatTooNewError as error:
            self._too_new.add(conversation)
            logger.error(str(error))
        except RedisError as error:
            logger.warning(f"{diagnosis(error).cause} This will be tried again", error=str(error))
        except Exception:
            logger.exception("A job failed, and will be tried again", queue=self._name)
            await asyncio.sleep(PAUSE_AFTER_ERROR)
        return False

    async def _settle(self, log: Log, length: int) -> bool:
        names, when = [keys.log(log.id), keys.due(self._name)], None
        if self._name == STEPS:
            names, when = [*names, keys.TIMERS], deadline(log.state) if log.length else None
        values: list[Any] = [log.id, length, *([when] if when else [])]
        is_settled = bool(await self._store.redis.eval(SETTLE, len(names), *names, *values))
        if is_settled and when:
            self._store.timer_was_set.set()
        return is_settled


async def without_lease(store: Store, queue: str, conversations: list[str]) -> list[str]:
    """Those of the conversations on which no process does this queue's work."""
    found = []
    for start in range(0, len(conversations), LEASES_A_COMMAND):
        some = conversations[start : start + LEASES_A_COMMAND]
        leases: Any = await store.redis.mget([keys.lease(queue, each) for each in some])
        found += [each for each, lease in zip(some, leases, strict=True) if not lease]
    return found
