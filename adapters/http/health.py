"""`GET /healthz` and `/readyz`."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web

from bot.app.health import Health

Sockets = Mapping[str, Callable[[], Awaitable[bool]]]  # platform -> whether it is connected


def routes(health: Health, sockets: Sockets, stopping: asyncio.Event) -> list[web.RouteDef]:
    """The routes that say whether this process is alive, and ready."""

    async def alive(_: web.Request) -> web.Response:
        """Whatever Redis and the platforms do, since a restart would fix neither."""
        return web.json_response({"alive": True})

    async def ready(_: web.Request) -> web.Response:
        probe = await health.probe()
        parts = {"redis": probe.takes_writes, "queue": probe.wakes}
        parts |= {platform: await is_up() for platform, is_up in sockets.items()}
        fit = all(parts.values()) and not stopping.is_set()
        cause = {"cause": str(probe.fault)} if probe.fault and not stopping.is_set() else {}
        answer = {"ready": fit, "stopping": stopping.is_set(), **parts, **cause}
        return web.json_response(answer, status=200 if fit else 503)

    return [web.get("/healthz", alive), web.get("/readyz", ready)]
