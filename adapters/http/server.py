"""Serves the routes that the other adapters bring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from bot.errors import UserError
from bot.project.settings import Settings

BODY_BYTES = 1_000_000


@asynccontextmanager
async def listening(settings: Settings, routes: list[web.RouteDef]) -> AsyncIterator[None]:
    """Serves the routes at the address of the settings: by default, on every interface."""
    host, port = settings.greenroom_http_host or None, settings.greenroom_http_port
    app = web.Application(client_max_size=BODY_BYTES)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except (OSError, UnicodeError) as error:
            names = "GREENROOM_HTTP_HOST and GREENROOM_HTTP_PORT" if host else "GREENROOM_HTTP_PORT"
            why = error.strerror if isinstance(error, OSError) else None
            raise UserError(f"{names} can't be used: {why or error}.") from None
        yield
    finally:
        await runner.cleanup()
