"""Connects to Slack: over Socket Mode with an app token, over HTTP with a signing secret."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import structlog
from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.chat.connection_task import watching
from adapters.chat.context import ChatContext
from adapters.chat.platform import CannotPostError, OutcomeUnknownError, Platform, RejectedError
from adapters.slack.api import TIMEOUT_SECONDS, SlackApi
from adapters.slack.errors import translated
from adapters.slack.listeners import Listeners
from adapters.slack.manifest import OPTIONAL_SCOPES, PATH, SCOPES
from adapters.slack.settings import SlackSettings
from bot.errors import UserError
from bot.proxies import proxy_for

logger = structlog.get_logger()

DISCONNECTED_SECONDS = 60

logging.getLogger("slack_bolt").setLevel(logging.ERROR)


def create(environment: Mapping[str, str]) -> "Slack":
    """The connection, not opened yet. Raises `UserError` if a setting is missing."""
    return Slack(SlackSettings.of(environment))


async def owner(environment: Mapping[str, str]) -> str:
    """The id of the workspace that the bot token is for."""
    settings = SlackSettings.of(environment)
    async with open_session() as session:
        api = SlackApi(settings.slack_bot_token, settings.slack_api_url, session)
        return str((await identify(api))["team_id"])


class Slack:
    """The `Connection` to Slack."""

    def __init__(self, settings: SlackSettings) -> None:
        over_http = settings.slack_signing_secret and settings.greenroom_http_port
        if not settings.slack_bot_token:
            raise UserError("Set SLACK_BOT_TOKEN, from the Slack app's 'OAuth & Permissions' page.")
        if not (settings.slack_app_token or over_http):
            raise UserError(
                "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET and "
                "GREENROOM_HTTP_PORT for HTTP."
            )
        self._settings = settings
        self._app: AsyncApp | None = None
        self._socket: SocketModeClient | None = None

    @asynccontextmanager
    async def connect(
        self, context_for: Callable[[Platform], ChatContext]
    ) -> AsyncIterator[Platform]:
        settings = self._settings
        async with AsyncExitStack() as stack:
            session = await stack.enter_async_context(open_session())
            api = SlackApi(settings.slack_bot_token, settings.slack_api_url, session)
            stack.push_async_callback(api.directory.close)
            identity = await _authorized(api)

            async def authorize() -> AuthorizeResult:
                return identity

            app = AsyncApp(
                client=api.client,
                authorize=authorize,
                signing_secret=settings.slack_signing_secret or None,
                request_verification_enabled=bool(settings.slack_signing_secret),
                process_before_response=True,
                # A deleted thread may have been under a message of ours.
                ignoring_self_events_enabled=False,
                logger=logging.getLogger("slack_bolt"),
            )
            context = context_for(api)
            stack.push_async_callback(context.background.cancel_all)
            Listeners(api, context, identity.bot_user_id or "", identity.bot_id or "").register(app)
            if settings.slack_app_token:
                socket = AsyncSocketModeHandler(app, settings.slack_app_token)
                stack.push_async_callback(socket.client.close)
                address = await socket_address(api, settings.slack_app_token)
                socket.client.wss_uri, socket.client.proxy = address, proxy_for(address)
                await stack.enter_async_context(watching(_stay_connected(socket.client)))
                self._socket = socket.client
            self._app = app
            try:
                yield api
            finally:
                self._app = None

    def routes(self) -> list[web.RouteDef]:
        return [web.post(PATH, self._request)]

    async def is_up(self) -> bool:
        return bool(self._app) and (not self._socket or await self._socket.is_connected())

    async def _request(self, request: web.Request) -> web.Response:
        """Handles a request from Slack. Without a signing secret, every request is refused."""
        if not self._settings.slack_signing_secret:
            raise web.HTTPNotFound
        if not self._app:
            raise web.HTTPServiceUnavailable
        try:
            answer = await self._app.async_dispatch(await to_bolt_request(request))
        except ValueError:
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(answer)


def open_session() -> aiohttp.ClientSession:
    """An HTTP session with the timeout for Slack's API."""
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS))


async def identify(api: SlackApi) -> AsyncSlackResponse:
    """Asks Slack whose the bot token is. Raises `UserError` if Slack refuses it."""
    try:
        with translated():
            return await api.client.auth_test()
    except (CannotPostError, RejectedError):
        raise UserError(
            "Slack refuses SLACK_BOT_TOKEN. Copy the token that starts with xoxb- from the "
            "app's 'OAuth & Permissions' page."
        ) from None


def lacking_scopes(identity: AsyncSlackResponse) -> list[str] | None:
    """The scopes that the token lacks, optional ones too, or None if Slack did not list them."""
    granted = {s.strip() for s in identity.headers.get("x-oauth-scopes", "").split(",")} - {""}
    return (
        [scope for scope in SCOPES | OPTIONAL_SCOPES if scope not in granted] if granted else None
    )


async def socket_address(api: SlackApi, token: str) -> str:
    """Gets a Socket Mode URL. The SDK would retry a wrong token for ever, so we ask first."""
    try:
        with translated():
            return str((await api.client.apps_connections_open(app_token=token))["url"])
    except (CannotPostError, RejectedError):
        raise UserError(
            "Slack refuses SLACK_APP_TOKEN. On the app's 'Basic Information' page, make an "
            "app-level token with the scope connections:write."
        ) from None


async def _authorized(api: SlackApi) -> AuthorizeResult:
    identity = await identify(api)
    api.workspace_url = identity.get("url", api.workspace_url)
    api.own_teams = [identity[key] for key in ("team_id", "enterprise_id") if identity.get(key)]
    for scope in lacking_scopes(identity) or ():
        api.guard.lacking_scopes.add(scope)
        if scope in SCOPES:
            logger.warning("The Slack app lacks a scope", scope=scope, needed_to=SCOPES[scope])
    return AuthorizeResult.from_auth_test_response(
        bot_token=api.client.token, auth_test_response=identity
    )


async def _stay_connected(client: SocketModeClient) -> None:
    """Connects, and raises if the socket stays closed, as the SDK may retry for ever."""
    with suppress(TimeoutError):
        await asyncio.wait_for(client.connect(), DISCONNECTED_SECONDS)  # type: ignore[no-untyped-call]
        last_open = time.monotonic()
        while time.monotonic() - last_open < DISCONNECTED_SECONDS:
            await asyncio.sleep(1)
            last_open = time.monotonic() if await client.is_connected() else last_open
    raise OutcomeUnknownError("Slack's socket stays closed")
