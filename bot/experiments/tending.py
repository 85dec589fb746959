"""Keeps one task going for each experiment that wants something done."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog
from redis.exceptions import RedisError

from bot.cancellation import cancel, to_the_end
from bot.experiments import records
from bot.experiments.records import ExperimentRecord
from bot.storage.store import Store

logger = structlog.get_logger()

LOOK_SECONDS = 1

Job = Callable[[ExperimentRecord], Awaitable[None]]


async def tend(store: Store, wanting: Callable[[], Awaitable[list[str]]], job: Job) -> None:
    """Runs until cancelled. A job that ends is begun again for as long as it is wanted."""
    taken: dict[str, asyncio.Task[None]] = {}
    try:
        while True:
            taken = {name: task for name, task in taken.items() if not task.done()}
            with suppress(RedisError):
                for name in await wanting():
                    if name not in taken:
                        taken[name] = asyncio.create_task(_try(store, name, job))
            await asyncio.sleep(LOOK_SECONDS)
    finally:
        await to_the_end(asyncio.gather(*map(cancel, taken.values())))


async def _try(store: Store, name: str, job: Job) -> None:
    try:
        if record := await records.load(store, name):
            await job(record)
    except RedisError as error:
        logger.warning("Redis is away; this will be taken up again", error=str(error))
    except Exception:
        logger.exception("A job failed, and will be tried again", experiment=name)
        await asyncio.sleep(store.lease_seconds)
