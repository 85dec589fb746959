"""Serves the routes that the other adapters bring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from bot.errors import UserError

BODY_BYTES = 1_000_000


@asynccontextmanager
async def listening(port: int, routes: list[web.RouteDef]) -> AsyncIterator[None]:
    app = web.Application(client_max_size=BODY_BYTES)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, port=port).start()
        except OSError as error:
            raise UserError(f"GREENROOM_HTTP_PORT can't be used: {error.strerror}.") from None
        yield
    finally:
        await runner.cleanup()
