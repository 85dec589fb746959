"""Passes conversations that are due to any process that has a worker for the queue."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Self

import structlog
from docket import Docket, Retry, Worker
from redis.exceptions import RedisError

from bot.cancellation import to_the_end, unless
from bot.meeting.timers import deadline
from bot.storage import keys
from bot.storage.batching import gives_way
from bot.storage.entries import FormatTooNewError
from bot.storage.log import STEPS, ErasedError, Log
from bot.storage.store import Store
from bot.worker.periodic import PAUSE_AFTER_ERROR, Jobs, Periodic

logger = structlog.get_logger()

# A job returns the length of the log that it has dealt with, or None to be tried again later.
Job = Callable[[Log], Awaitable[int | None]]

SLOTS = 5000  # wake-ups that are taken at once
SWEEP_SECONDS = 1
WAKE_AT, LONGEST_GAP = (1, 3, 7), 16  # in sweeps
RETRY = Retry.forever(delay=timedelta(seconds=1))

# KEYS: the log, the due set. ARGV: conversation, length.
SETTLE = """
if redis.call('XLEN', KEYS[1]) ~= tonumber(ARGV[2]) then return 0 end
redis.call('SREM', KEYS[2], ARGV[1])
return 1
"""

# KEYS: the due set. ARGV: the prefix of leases.
UNATTENDED = """
local found = {}
for _, id in ipairs(redis.call('SMEMBERS', KEYS[1])) do
  if redis.call('EXISTS', ARGV[1] .. id) == 0 then found[#found + 1] = id end
end
return found
"""


class Queues:
    """Wakes workers for conversations that are due, and runs their jobs.

    A conversation stays due until a job has handled its whole log. So only the append that makes it
    due has to wake a worker, and the sweep repeats a wake-up that was lost in a crash.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._dockets: dict[str, Docket] = {}
        self._starters: dict[str, Callable[[str], object]] = {}
        self._too_new: set[str] = set()  # left to a process that can read them
        self._sweeps = defaultdict[str, dict[str, int]](dict)  # how many found each with no lease
        self._opening = asyncio.Lock()
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        self._store.wake = self.wake
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def wake(self, queue: str, conversation: str) -> None:
        """Asks one of the queue's workers to handle a conversation."""
        with suppress(RedisError):
            # `add` would drop the wake-up if the last job were still on its way out.
            docket = await self._docket(queue)
            await docket.replace("attend", when=datetime.now(UTC), key=conversation)(conversation)

    async def work(self, queue: str, job: Job, periodic: Sequence[Periodic] = ()) -> None:
        """Runs the queue's jobs until cancelled. Unfinished ones stay due for another process."""
        stopping = asyncio.Event()
        docket, recurring = await self._docket(queue), Jobs()
        for task in periodic:
            task.register(docket, recurring)
        worker = Worker(
            docket,
            concurrency=SLOTS,
            redelivery_timeout=timedelta(seconds=self._store.lease_seconds),
            reconnection_delay=timedelta(seconds=1),
        )

        async def attend(conversation: str) -> None:
            work = partial(self._run_job, queue, conversation, job)
            with suppress(RedisError):  # it stays due
                await unless(stopping.wait(), self._store.under_lease(queue, conversation, work, 1))

        async def run() -> None:
            async with asyncio.TaskGroup() as jobs, worker:
                self._starters[queue] = lambda conversation: jobs.create_task(attend(conversation))
                consuming = asyncio.create_task(worker.run_forever())
                while not (stopping.is_set() or consuming.done()):
                    await self._sweep(queue)
                    await unless(stopping.wait(), asyncio.sleep(SWEEP_SECONDS))
            await consuming

        running = asyncio.create_task(run())
        try:
            await asyncio.wait([running])
        finally:
            stopping.set()
            await to_the_end(asyncio.gather(running, recurring.close()))
            await recurring.close()  # those that began while the worker was leaving

    async def _run_job(self, queue: str, conversation: str, job: Job) -> bool:
        settle = self._store.redis.register_script(SETTLE)
        names = [keys.log(conversation), keys.due(queue)]
        structlog.contextvars.bind_contextvars(conversation=conversation)
        gives_way.set(True)
        self._sweeps[queue].pop(conversation, None)
        try:
            while True:
                log = await self._store.log(conversation)
                length = await job(log) if log.length else 0
                if queue == STEPS and log.length and (when := deadline(log.state)):
                    await self._wake_at(when, conversation)
                if length is None or await settle(names, [conversation, length]):
                    return True
        except ErasedError:
            return True
        except FormatTooNewError as error:
            self._too_new.add(conversation)
            logger.error(str(error))
        except RedisError as error:
            logger.warning("Redis did not answer; this will be tried again", error=str(error))
        except Exception:
            logger.exception("A job failed, and will be tried again", queue=queue)
            await asyncio.sleep(PAUSE_AFTER_ERROR)
        return False

    async def _wake_at(self, when: float, conversation: str) -> None:
        """Sets the timer. It is set while the conversation is due, so no crash can lose it."""
        docket, moment = await self._docket(STEPS), datetime.fromtimestamp(when, UTC)
        await docket.replace("ring", when=moment, key=keys.timer(conversation))(conversation)

    async def _sweep(self, queue: str) -> None:
        """Wakes due conversations that have no lease, less often the longer they have waited."""
        with suppress(RedisError):
            unattended = self._store.redis.register_script(UNATTENDED)
            found = await unattended([keys.due(queue)], [keys.lease(queue, "")])
            before = self._sweeps[queue]
            self._sweeps[queue] = {each: before.get(each, 0) + 1 for each in found}
            for conversation, times in list(self._sweeps[queue].items()):
                is_time = times in WAKE_AT or not times % LONGEST_GAP
                if is_time and conversation not in self._too_new:
                    await self.wake(queue, conversation)

    async def _docket(self, queue: str) -> Docket:
        """The queue's Docket, opened on first use, even if this process only wakes it."""

        async def attend(conversation: str) -> None:
            """Only starts the job: after a break with Redis, Docket takes no more work until all
            of its own tasks have ended."""
            self._starters[queue](conversation)

        async def ring(conversation: str, retry: Retry = RETRY) -> None:
            """Marks the conversation due first, so that the sweep repeats a lost wake-up."""
            await self._store.redis.sadd(keys.due(queue), conversation)
            await self.wake(queue, conversation)

        async with self._opening:
            if queue not in self._dockets:
                docket = Docket(keys.docket(queue), self._store.url, execution_ttl=timedelta(0))
                docket.register(attend)
                docket.register(ring)
                self._dockets[queue] = await self._stack.enter_async_context(docket)
        return self._dockets[queue]
