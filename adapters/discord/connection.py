"""Connects to Discord's gateway."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

import discord
from aiohttp import web
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from adapters.chat.connection_task import watching
from adapters.chat.context import ChatContext
from adapters.chat.platform import OutcomeUnknownError, Platform
from adapters.discord.client import DiscordClient
from adapters.discord.settings import DiscordSettings
from adapters.discord.transport import ProxyConnector, single_attempts, translated
from bot.errors import UserError

NO_CONTENT = (
    "Discord withholds the Message Content intent, so Greenroom can't read replies. Turn on "
    "'Message Content Intent' on the application's 'Bot' page."
)
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def create(environment: Mapping[str, str]) -> "Discord":
    """The connection, not opened yet. Raises `UserError` if a setting is missing."""
    return Discord(DiscordSettings.of(environment))


async def owner(environment: Mapping[str, str]) -> str:
    """The id of the application that the token is for."""
    intents = discord.Intents(guilds=True)  # or discord.py logs a warning
    async with discord.Client(
        intents=intents, connector=ProxyConnector(), http_trace=single_attempts()
    ) as client:
        await log_in(client, DiscordSettings.of(environment))
        return str(client.application_id)


class Discord:
    """The `Connection` to Discord."""

    def __init__(self, settings: DiscordSettings) -> None:
        self._settings = settings
        self._client: DiscordClient | None = None

    @asynccontextmanager
    async def connect(
        self, context_for: Callable[[Platform], ChatContext]
    ) -> AsyncIterator[Platform]:
        """Connects. discord.py reconnects by itself, and if it gives up, the block is cancelled."""
        async with DiscordClient(context_for) as client:
            self._client = client
            await log_in(client, self._settings)
            # Each try at the gateway counts towards the limit at which Discord resets the token.
            if not reads_content(client):
                raise UserError(NO_CONTENT)
            async with watching(_listen(client), client.sync_commands()):
                await client.wait_until_ready()
                yield client.api

    def routes(self) -> list[web.RouteDef]:
        return []

    async def is_up(self) -> bool:
        client = self._client
        return bool(client and client.hears_events)


async def log_in(client: discord.Client, settings: DiscordSettings) -> None:
    """Logs in, and looks up the gateway. Raises `UserError` if the token is refused."""
    if settings.discord_api_url:
        Route.BASE = settings.discord_api_url.rstrip("/")
    try:
        with translated():
            await client.login(settings.discord_token)
            # discord.py never asks where the gateway is.
            gateway = await client.http.request(Route("GET", "/gateway"))
    except discord.LoginFailure:
        raise UserError(
            "Discord refuses DISCORD_TOKEN. Reset the token on the application's 'Bot' page, "
            "and copy the new one."
        ) from None
    DiscordWebSocket.DEFAULT_GATEWAY = URL(gateway["url"])


def reads_content(client: discord.Client) -> bool:
    """Whether the application that has logged in has the Message Content intent."""
    assert client.application
    flags = client.application.flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


async def _listen(client: DiscordClient) -> None:
    try:
        await client.connect()
    except discord.PrivilegedIntentsRequired:
        raise UserError(NO_CONTENT) from None
    except (discord.ConnectionClosed, discord.GatewayNotFound) as error:
        raise OutcomeUnknownError(str(error)) from None
    raise OutcomeUnknownError("Discord closed the connection")
