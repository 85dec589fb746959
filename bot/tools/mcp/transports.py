"""Opens a client of an MCP server: over stdio, HTTP, or the older SSE."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TextIO

import httpx2
import mcp_types
from dotenv import dotenv_values
from mcp import Client, StdioServerParameters
from mcp.client import Transport
from mcp.client.oauth import AuthorizationRequiredError, OAuthError, UserAuth
from mcp.client.session import ElicitationFnT
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from redis.asyncio import Redis

from bot.errors import UserError
from bot.project import Project
from bot.project.config.field_types import REFERENCE, expand
from bot.project.config.tools import McpServer
from bot.project.secret_values import SECRET_NAME
from bot.tools.mcp import oauth

NOT_AUTHORISED = (401, 403)
MAY_BE_SSE = (400, 404, 405)  # by the specification, a client then tries the older transport
UNANSWERED = 0  # in place of a status

# The SDK's errors don't give the HTTP status. It sends each request in its caller's context.
_statuses: ContextVar[list[int]] = ContextVar("statuses")


def watch_statuses() -> list[int]:
    """A list that gets the HTTP status of each request that this task sends from now on."""
    statuses: list[int] = []
    _statuses.set(statuses)
    return statuses


def refusal(server: str, error: BaseException, statuses: list[int]) -> str | None:
    """The cause, if every request was turned away or none was sent, so that nothing has run."""
    if any(status not in NOT_AUTHORISED for status in statuses):
        return None
    error = _innermost(error)
    refused = f"it refused the credentials (HTTP {statuses[-1]})" if statuses else None
    if isinstance(error, AuthorizationRequiredError):
        login = f"If it uses OAuth, run 'greenroom tools login {server}'"
        return f"{refused or 'its login has expired'}. {login}"
    return (
        f"no token could be had ({cause_of(error)})" if isinstance(error, OAuthError) else refused
    )


def cause_of(error: BaseException) -> str:
    """An error's message, from inside any groups."""
    return str(error := _innermost(error)).rstrip(".") or type(error).__name__


class Connector:
    """Opens clients of one server. Without a Redis, it has no OAuth tokens."""

    def __init__(self, name: str, config: McpServer, project: Project, redis: Redis | None) -> None:
        self.secrets: set[str] = set()  # that the config does not show: tokens, and an `envFile`'s
        self._name, self._config, self._project = name, config, project
        self._tokens = oauth.TokenStore(redis, self.secrets) if redis else None

    def authentication(self, *, may_open_browser: bool = False) -> UserAuth | None:
        """The server's OAuth, unless it is a process or has an `Authorization` header."""
        config, values = self._config, self._values
        if not (config.may_use_oauth and self._tokens):
            return None
        url = expand(config.url or "", values)
        return oauth.authentication(
            url, config.oauth, values, self._tokens, may_open_browser=may_open_browser
        )

    @asynccontextmanager
    async def connected(self, stderr: TextIO, elicit: ElicitationFnT) -> AsyncIterator[Client]:
        """A client that has shaken hands. A process writes its errors to `stderr`."""
        async with AsyncExitStack() as stack:
            if self._config.url:
                yield await self._remote(stack, elicit)
            else:
                transport = stdio_client(self._process(), stderr)
                yield await stack.enter_async_context(_client(transport, elicit))

    @property
    def _values(self) -> dict[str, str]:
        """The environment, and what Cursor fills in besides."""
        folder = self._project.folder
        return {
            **self._project.environment,
            "workspaceFolder": str(folder),
            "workspaceFolderBasename": folder.name,
            "userHome": str(Path("~").expanduser()),
            "pathSeparator": os.sep,
        }

    async def _remote(self, stack: AsyncExitStack, elicit: ElicitationFnT) -> Client:
        config, values, statuses = self._config, self._values, watch_statuses()
        url, auth = expand(config.url or "", values), self.authentication()
        headers = {name: expand(value, values) for name, value in config.headers.items()}

        def http(*_: object, **__: object) -> httpx2.AsyncClient:
            client = httpx2.AsyncClient(headers=headers, auth=auth, timeout=None)
            client.event_hooks = {"request": [_sent], "response": [_answered]}
            return client

        try:
            if config.type != "sse":
                try:
                    own = await stack.enter_async_context(http())
                    client = _client(streamable_http_client(url, http_client=own), elicit)
                    return await stack.enter_async_context(client)
                except Exception:
                    if config.type or not (statuses and statuses[-1] in MAY_BE_SSE):
                        raise
            transport = sse_client(url, httpx_client_factory=http)
            return await stack.enter_async_context(_client(transport, elicit))
        except Exception as error:
            if cause := refusal(self._name, error, statuses[-1:]):
                raise UserError(cause) from None
            raise

    def _process(self) -> StdioServerParameters:
        config, values = self._config, self._values
        env = self._from_file() | {name: expand(text, values) for name, text in config.env.items()}
        # What is unknown here, or is the process's own, may be meant for a shell that it starts.
        known = {name: value for name, value in values.items() if name not in env}
        command, *args = (
            REFERENCE.sub(lambda found: known.get(found[1], found[0]), each)
            for each in (config.command, *config.args)
        )
        return StdioServerParameters(
            command=command, args=args, env=env, cwd=self._path(config.cwd)
        )

    def _from_file(self) -> dict[str, str]:
        if not self._config.env_file:
            return {}
        with self._path(self._config.env_file).open(encoding="utf-8-sig") as file:
            env = {name: value or "" for name, value in dotenv_values(stream=file).items()}
        self.secrets.update(value for name, value in env.items() if SECRET_NAME.search(name))
        return env

    def _path(self, written: str) -> Path:
        return self._project.folder / Path(expand(written, self._values)).expanduser()


def _client(transport: Transport, elicit: ElicitationFnT) -> Client:
    # Forms only: a link that signs one person in has no place in a shared thread.
    forms = mcp_types.ElicitationCapability(form=mcp_types.FormElicitationCapability())
    return Client(
        transport,
        cache=None,
        validate_tool_results=False,
        elicitation_callback=elicit,
        elicitation_capabilities=forms,
    )


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


async def _sent(request: httpx2.Request) -> None:
    _statuses.get([]).append(UNANSWERED)


async def _answered(response: httpx2.Response) -> None:
    if UNANSWERED in (statuses := _statuses.get([])):
        statuses.remove(UNANSWERED)
    if not response.is_redirect:
        statuses.append(response.status_code)
