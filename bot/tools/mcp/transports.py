"""Opens a client of an MCP server: over stdio, HTTP, or the older SSE."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import Transport
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from bot.errors import UserError
from bot.project import Project
from bot.project.config.field_types import REFERENCE, expand
from bot.project.config.tools import McpServer

NOT_AUTHORISED = (401, 403)
MAY_BE_SSE = (400, 404, 405)  # by the specification, a client then tries the older transport

# The SDK's errors don't give the HTTP status. It sends each request in its caller's context.
_statuses: ContextVar[list[int]] = ContextVar("statuses")


def watch_statuses() -> list[int]:
    """A list that gets the HTTP status of each request that this task sends from now on."""
    statuses: list[int] = []
    _statuses.set(statuses)
    return statuses


def refusal(statuses: list[int]) -> str | None:
    """The cause, if the server turned the first request away, so that nothing can have run."""
    if statuses and statuses[0] in NOT_AUTHORISED:
        return f"it refused the credentials (HTTP {statuses[0]})"
    return None


@asynccontextmanager
async def connected(config: McpServer, project: Project, stderr: TextIO) -> AsyncIterator[Client]:
    """A client that has shaken hands with the server. A process writes its errors to `stderr`."""
    values = {**project.environment, **_editor_variables(project.folder)}
    async with AsyncExitStack() as stack:
        if config.url:
            yield await _remote(stack, config, expand(config.url, values), values)
        else:
            transport = stdio_client(_process(config, project.folder, values), stderr)
            yield await stack.enter_async_context(_client(transport))


async def _remote(
    stack: AsyncExitStack, config: McpServer, url: str, values: dict[str, str]
) -> Client:
    headers = {name: expand(value, values) for name, value in config.headers.items()}
    statuses = watch_statuses()

    def http(*_: object, **__: object) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [_note]})

    try:
        if config.type != "sse":
            try:
                own = await stack.enter_async_context(http())
                client = _client(streamable_http_client(url, http_client=own))
                return await stack.enter_async_context(client)
            except Exception:
                if config.type or not (statuses and statuses[-1] in MAY_BE_SSE):
                    raise
        return await stack.enter_async_context(_client(sse_client(url, httpx_client_factory=http)))
    except Exception:
        if cause := refusal(statuses[-1:]):
            raise UserError(cause) from None
        raise


def _process(config: McpServer, folder: Path, values: dict[str, str]) -> StdioServerParameters:
    env = {name: expand(value, values) for name, value in config.env.items()}
    # What is unknown here, or is the process's own, may be meant for a shell that it starts.
    known = {name: value for name, value in values.items() if name not in env}
    command, *args = (
        REFERENCE.sub(lambda found: known.get(found[1], found[0]), each)
        for each in (config.command, *config.args)
    )
    cwd = folder / Path(expand(config.cwd, values)).expanduser()
    return StdioServerParameters(command=command, args=args, env=env, cwd=cwd)


def _editor_variables(folder: Path) -> dict[str, str]:
    """What Cursor fills in, besides the environment."""
    return {
        "workspaceFolder": str(folder),
        "workspaceFolderBasename": folder.name,
        "userHome": str(Path("~").expanduser()),
        "pathSeparator": os.sep,
    }


def _client(transport: Transport) -> Client:
    return Client(transport, cache=None, validate_tool_results=False)


async def _note(response: httpx2.Response) -> None:
    _statuses.get([]).append(response.status_code)
