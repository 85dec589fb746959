"""A connection to one MCP server, kept open, and opened again if the server dies."""

import asyncio
import tempfile
from contextlib import suppress
from dataclasses import replace
from typing import Any, TextIO

import mcp_types
from mcp import Client
from redis.asyncio import Redis

from bot.cancellation import to_the_end
from bot.errors import UserError
from bot.project import Project
from bot.project.config.tools import McpServer
from bot.redaction import Secrets
from bot.text import clip
from bot.tools.mcp import resources
from bot.tools.mcp.calls import Calls
from bot.tools.mcp.transports import Connector, cause_of, refusal
from bot.tools.tool import Dialog, Result, Tool

CONNECT_SECONDS, RETRY_SECONDS = 30, 5
INSTRUCTION_CHARACTERS = 4000


class SilentServerError(UserError):
    """A server did not answer in time."""


class McpSource:
    """Lists and calls the tools of one MCP server. It connects when it is first used."""

    def __init__(self, name: str, config: McpServer, project: Project, redis: Redis | None) -> None:
        self.config = config
        self._name = name
        self._project = project
        self._connector = Connector(name, config, project, redis)
        self._calls = Calls(name, config.timeout_seconds)
        self._has_resources: bool | None = None  # not known until it is connected
        self._listed: list[Tool] = []
        self._open: tuple[Client, asyncio.Task[None], asyncio.Event] | None = None
        self._listing: asyncio.Task[list[Tool] | UserError] | None = None
        self._retrying: asyncio.Task[None] | None = None

    async def tools(self) -> list[Tool]:
        """List the server's tools. Asking each time also checks that it is alive before a write.

        Callers share one request. If it times out, they fail at once until the server is back.
        """
        if self._open and self._calls.in_flight:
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
                if self._calls.in_flight:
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
                cause = refusal(self._name, error, []) or cause_of(error)
                why = self._hidden(f"{cause}. Check its entry in greenroom.yaml. {last_line}")
                raise UserError(f"The MCP server '{self._name}' can't be used: {why}") from None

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
                    self._connector.connected(stderr, self._calls.elicit) as client,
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
        self._open, self._has_resources = (client, holder, closing), None
        return client

    async def _list(self, client: Client) -> list[Tool]:
        async with asyncio.timeout(self._patience):
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
            if self._has_resources is None:
                self._has_resources = await resources.has_any(client)
        if self._has_resources and all(each.name != resources.TOOL.name for each in listed):
            listed.append(resources.TOOL)
        self._listed = [self._tool(client, each) for each in listed]
        return self._listed

    def _tool(self, client: Client, listed: mcp_types.Tool) -> Tool:
        async def run(arguments: dict[str, Any], dialog: Dialog | None = None) -> Result:
            if listed is resources.TOOL:
                result = await self._calls.resource(client, arguments)
            else:
                result = await self._calls.tool(client, listed.name, arguments, dialog)
            return replace(result, text=self._hidden(result.text))

        hints = listed.annotations if self.config.trust_hints else None
        return Tool(
            name=f"{self._name}.{listed.name}",
            description=listed.description or "",
            schema=listed.input_schema,
            write=not (hints and hints.read_only_hint),
            run=run,
            run_asking=run,
            instructions=clip(self._hidden(client.instructions or ""), INSTRUCTION_CHARACTERS),
        ).reading_when(self.config.conditions(listed.name))

    def _hidden(self, text: str) -> str:
        return Secrets(self._connector.secrets).hide(self._project.secrets.hide(text))
