"""What health checks, metrics and the service's log are told."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from redis.exceptions import RedisError

from bot import clock
from bot.app.application import App
from bot.cancellation import unless
from bot.platforms import PLATFORMS
from bot.storage import keys
from bot.storage.ledger import DEPLOYMENT, Period, charged, period_key
from bot.storage.log import STEPS, Observer
from bot.worker.queues import without_lease

T = TypeVar("T")

REDIS_SECONDS = 2  # a handler waits no longer either


class Figure(NamedTuple):
    """A number that Redis holds, so that every process reports the same."""

    name: Literal["queue_depth", "queue_waiting", "spent_tokens", "spent_cost"]
    label: str  # the queue, or the period
    value: float


def observe(app: App, observer: Observer) -> None:
    """Has the observer called with the events of each append that this process makes."""
    app.store.observers.append(observer)


async def redis_answers(app: App) -> bool:
    """Whether Redis answers in time."""

    async def ping() -> bool:
        return await app.store.redis.ping()

    return bool(await _in_time(ping()))


async def figures(app: App) -> list[Figure] | None:
    """The queues' lengths and the spend, or None if Redis does not answer in time."""
    return await _in_time(_figures(app))


async def _figures(app: App) -> list[Figure]:
    redis, found = app.store.redis, []
    for queue in (STEPS, *PLATFORMS):
        due: Any = await redis.smembers(keys.due(queue))
        waiting = await without_lease(app.store, queue, list(due))
        found.append(Figure("queue_depth", queue, len(due)))
        found.append(Figure("queue_waiting", queue, len(waiting)))
    for period in get_args(Period):
        spent = await charged(redis, period_key(period, clock.now()), DEPLOYMENT)
        found.append(Figure("spent_tokens", period, spent.tokens))
        found.append(Figure("spent_cost", period, spent.cost / 1e6))
    return found


async def _in_time(asking: Coroutine[Any, Any, T]) -> T | None:
    with suppress(RedisError):
        return await unless(asyncio.sleep(REDIS_SECONDS), asking)
    return None
