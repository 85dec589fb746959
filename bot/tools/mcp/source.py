"""A connection to one MCP server, kept open, and opened again if the server dies."""

import asyncio
import tempfile
from contextlib import suppress
from functools import partial
from typing import Any, TextIO

import mcp_types
from mcp import Client, MCPError

from bot.cancellation import to_the_end
from bot.errors import UserError
from bot.project import Project
from bot.project.config.tools import McpServer
from bot.tools.mcp import transports
from bot.tools.mcp.content import result_text
from bot.tools.tool import Result, Tool, failure

CONNECT_SECONDS, RETRY_SECONDS = 30, 5

# With these the server says that it did not run the tool.
REFUSALS = (mcp_types.INVALID_PARAMS, mcp_types.METHOD_NOT_FOUND)


class SilentServerError(UserError):
    """A server did not answer in time."""


class McpSource:
    """Lists and calls the tools of one MCP server. It connects when it is first used."""

    def __init__(self, name: str, config: McpServer, project: Project) -> None:
        self.config = config
        self._name = name
        self._project = project
        self._calls = 0  # in flight
        self._listed: list[Tool] = []
        self._open: tuple[Client, asyncio.Task[None], asyncio.Event] | None = None
        self._listing: asyncio.Task[list[Tool] | UserError] | None = None
        self._retrying: asyncio.Task[None] | None = None

    async def tools(self) -> list[Tool]:
        """List the server's tools. Asking each time also checks that it is alive before a write.

        Callers share one request. If it times out, they fail at once until the server is back.
        """
        if self._open and self._calls:
            return self._listed  # a busy server may not answer, and must not be cut off
        if self._retrying and not self._retrying.done():
            raise self._silence()
        if not self._listing or self._listing.done():
            self._listing = asyncio.create_task(self._list_for_all())
        if isinstance(listed := await asyncio.shield(self._listing), UserError):
            raise UserError(str(listed))
        return listed

    async def close(self) -> None:
        """Close the connection, if it is open, and stop trying to open it."""
        await to_the_end(self._close())  # or the SDK would leave the server's process running

    async def _close(self) -> None:
        for task in (self._listing, self._retrying):
            if task:
                task.cancel()
                await asyncio.wait([task])
        await self._disconnect()

    @property
    def _patience(self) -> float:
        """A process gets longer than a call does, since it has to start."""
        is_remote = bool(self.config.url)
        return min(self.config.timeout_seconds, CONNECT_SECONDS) if is_remote else CONNECT_SECONDS

    def _silence(self) -> SilentServerError:
        return SilentServerError(
            f"The MCP server '{self._name}' can't be used: no answer came in {self._patience:g} s. "
            "It is being tried again."
        )

    async def _list_for_all(self) -> list[Tool] | UserError:
        """Returns its error, since every caller may have gone."""
        try:
            return await self._refresh()
        except SilentServerError as error:
            self._retrying = asyncio.create_task(self._retry())
            return error
        except UserError as error:
            return error

    async def _retry(self) -> None:
        """Connects anew until the server answers, if only with an error."""
        with suppress(UserError):
            while True:
                await self._disconnect()
                with suppress(SilentServerError):
                    await self._refresh()
                    return
                await asyncio.sleep(RETRY_SECONDS)

    async def _refresh(self) -> list[Tool]:
        if self._open:
            try:
                return await self._list(self._open[0])
            except Exception as error:
                if self._calls:
                    return self._listed
                if isinstance(error, TimeoutError):
                    raise self._silence() from None
                await self._disconnect()
        with tempfile.TemporaryFile("w+", errors="replace") as stderr:
            try:
                return await self._list(await self._connect(stderr))
            except TimeoutError:
                raise self._silence() from None
            except Exception as error:
                await self._disconnect()
                stderr.seek(0)
                last_line = " ".join(stderr.read().splitlines()[-1:])
                raise UserError(
                    f"The MCP server '{self._name}' can't be used: {_cause(error)}. "
                    f"Check its entry in greenroom.yaml. {last_line}"
                ) from None

    async def _disconnect(self) -> None:
        if self._open:
            (_, holder, closing), self._open = self._open, None
            closing.set()
            await to_the_end(asyncio.wait([holder]))

    async def _connect(self, stderr: TextIO) -> Client:
        """Connect in a separate task, as the SDK must be closed by the task that opened it."""
        connected = asyncio.get_running_loop().create_future()
        closing = asyncio.Event()

        async def hold() -> None:
            try:
                async with (
                    asyncio.timeout(self._patience) as limit,
                    transports.connected(self.config, self._project, stderr) as client,
                ):
                    limit.reschedule(None)
                    connected.set_result(client)
                    await closing.wait()
            except Exception as error:
                if not connected.done():
                    connected.set_exception(error)

        holder = asyncio.create_task(hold())
        try:
            client: Client = await connected
        except asyncio.CancelledError:
            holder.cancel()
            await asyncio.wait([holder])
            raise
        self._open = client, holder, closing
        return client

    async def _list(self, client: Client) -> list[Tool]:
        async with asyncio.timeout(self._patience):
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
        statuses = transports.watch_statuses()
        try:
            async with asyncio.timeout(self.config.timeout_seconds):
                answer = await client.call_tool(name, arguments)
        except Exception as error:
            if cause := transports.refusal(statuses):
                return failure("not_allowed", f"The server '{self._name}' ran nothing: {cause}.")
            if isinstance(error, TimeoutError):
                why = f"No answer came in {self.config.timeout_seconds:g} s."
                return Result("unknown", why, "timeout")
            if isinstance(error, MCPError) and error.code in REFUSALS:
                return failure("bad_arguments", str(error))
            why = f"The server '{self._name}' broke off: {_cause(error)}."
            return Result("unknown", why, "unreachable")
        finally:
            self._calls -= 1
        text = result_text(answer)
        return failure("tool_error", text) if answer.is_error else Result("ok", text)


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).rstrip(".") or type(error).__name__
