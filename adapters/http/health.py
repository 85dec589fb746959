"""`GET /healthz` and `/readyz`."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from aiohttp import web
from redis.exceptions import RedisError

from bot.cancellation import unless
from bot.storage.store import Store

T = TypeVar("T")

Sockets = Mapping[str, Callable[[], Awaitable[bool]]]  # platform -> whether it is connected

REDIS_SECONDS = 2  # a handler waits no longer either


def routes(store: Store, sockets: Sockets, stopping: asyncio.Event) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        """Whatever Redis and the platforms do, since a restart would mend neither."""
        return web.json_response({"alive": True})

    async def ready(_: web.Request) -> web.Response:
        parts = {"redis": await redis_answers(store)}
        parts |= {platform: await is_up() for platform, is_up in sockets.items()}
        fit = all(parts.values()) and not stopping.is_set()
        answer = {"ready": fit, "stopping": stopping.is_set(), **parts}
        return web.json_response(answer, status=200 if fit else 503)

    return [web.get("/healthz", alive), web.get("/readyz", ready)]


async def redis_answers(store: Store) -> bool:
    async def ping() -> bool:
        return await store.redis.ping()

    return bool(await in_time(ping()))


async def in_time(asking: Coroutine[Any, Any, T]) -> T | None:
    """Redis's answer, or None if it is away."""
    with suppress(RedisError):
        return await unless(asyncio.sleep(REDIS_SECONDS), asking)
    return None
