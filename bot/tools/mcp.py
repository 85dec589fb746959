"""A connection to one MCP server, kept open, and opened again if the server dies."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any, TextIO

import httpx2
import mcp_types
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from bot.errors import UserError
from bot.project import Project
from bot.project.config.field_types import expand
from bot.project.config.tools import McpServer
from bot.tools.tool import Result, Tool, failure

CONNECT_SECONDS = 30

# With these the server says that it did not run the tool.
REFUSALS = (mcp_types.INVALID_PARAMS, mcp_types.METHOD_NOT_FOUND)


class McpSource:
    """Lists and calls the tools of one MCP server. It connects when it is first used."""

    def __init__(self, name: str, config: McpServer, project: Project) -> None:
        self.config = config
        self._name = name
        self._project = project
        self._lock = asyncio.Lock()
        self._calls = 0  # in flight
        self._listed: list[Tool] = []
        self._open: tuple[Client, asyncio.Task[None], asyncio.Event] | None = None

    async def tools(self) -> list[Tool]:
        """List the server's tools. Asking each time also checks that it is alive before a write."""
        async with self._lock:
            if self._open and self._calls:
                return self._listed  # a busy server may not answer, and must not be cut off
            if self._open:
                try:
                    return await self._list(self._open[0])
                except Exception:
                    if self._calls:
                        return self._listed
                    await self.close()
            with tempfile.TemporaryFile("w+", errors="replace") as stderr:
                try:
                    return await self._list(await self._connect(stderr))
                except Exception as error:
                    await self.close()
                    stderr.seek(0)
                    last_line = " ".join(stderr.read().splitlines()[-1:])
                    raise UserError(
                        f"The MCP server '{self._name}' can't be used: {_cause(error)}. "
                        f"Check its entry in greenroom.yaml. {last_line}"
                    ) from None

    async def close(self) -> None:
        """Close the connection, if it is open."""
        if self._open:
            (_, holder, closing), self._open = self._open, None
            closing.set()
            await asyncio.wait([holder])

    async def _connect(self, stderr: TextIO) -> Client:
        """Connect in a separate task, as the SDK must be closed by the task that opened it."""
        connected = asyncio.get_running_loop().create_future()
        closing = asyncio.Event()

        async def hold() -> None:
            try:
                async with (
                    asyncio.timeout(CONNECT_SECONDS) as limit,
                    self._client(stderr) as client,
                ):
                    limit.reschedule(None)
                    connected.set_result(client)
                    await closing.wait()
            except Exception as error:
                if not connected.done():
                    connected.set_exception(error)

        holder = asyncio.create_task(hold())
        client: Client = await connected
        self._open = client, holder, closing
        return client

    @asynccontextmanager
    async def _client(self, stderr: TextIO) -> AsyncIterator[Client]:
        config, filled = self.config, partial(expand, environment=self._project.environment)
        async with AsyncExitStack() as stack:
            if config.url:
                headers = {name: filled(value) for name, value in config.headers.items()}
                http = httpx2.AsyncClient(headers=headers, timeout=None)
                await stack.enter_async_context(http)
                transport = streamable_http_client(filled(config.url), http_client=http)
            else:
                process = StdioServerParameters(
                    command=config.command,
                    args=list(config.args),
                    env={name: filled(value) for name, value in config.env.items()},
                    cwd=self._project.folder,
                )
                transport = stdio_client(process, stderr)
            client = Client(transport, cache=None, validate_tool_results=False)
            yield await stack.enter_async_context(client)

    async def _list(self, client: Client) -> list[Tool]:
        async with asyncio.timeout(CONNECT_SECONDS):
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
        self._listed = [self._tool(client, each) for each in listed]
        return self._listed

    def _tool(self, client: Client, listed: mcp_types.Tool) -> Tool:
        hints = listed.annotations if self.config.trust_hints else None
        return Tool(
            name=f"{self._name}.{listed.name}",
            description=listed.description or "",
            schema=listed.input_schema,
            write=not (hints and hints.read_only_hint),
            run=partial(self._call, client, listed.name),
        ).reading_when(self.config.conditions(listed.name))

    async def _call(self, client: Client, name: str, arguments: dict[str, Any]) -> Result:
        self._calls += 1
        try:
            async with asyncio.timeout(self.config.timeout_seconds):
                answer = await client.call_tool(name, arguments)
        except TimeoutError:
            why = f"No answer came in {self.config.timeout_seconds:g} s."
            return Result("unknown", why, "timeout")
        except Exception as error:
            if isinstance(error, MCPError) and error.code in REFUSALS:
                return failure("bad_arguments", str(error))
            why = f"The server '{self._name}' broke off: {_cause(error)}."
            return Result("unknown", why, "unreachable")
        finally:
            self._calls -= 1
        text = "\n".join(map(_text, answer.content)) or str(answer.structured_content or "")
        return failure("tool_error", text) if answer.is_error else Result("ok", text)


def _text(block: mcp_types.ContentBlock) -> str:
    match block:
        case mcp_types.TextContent(text=text):
            return text
        case mcp_types.EmbeddedResource(resource=mcp_types.TextResourceContents(text=text)):
            return text
    return f"[{block.type} left out]"


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).rstrip(".") or type(error).__name__
