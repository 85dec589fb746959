"""Which tools a role has, here and now."""

import asyncio
import importlib
from contextlib import suppress
from typing import TYPE_CHECKING

from bot.config import McpServer
from bot.errors import Mistake
from bot.meeting.state import State, Use
from bot.meeting.values import Place
from bot.project import Project
from bot.text import suggest
from bot.tools.tool import Tool

if TYPE_CHECKING:
    from bot.tools.mcp import McpSource


class Toolbox:
    """Goes by the config as it is at each call, so taking a tool away applies at once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sources: dict[str, McpSource] = {}
        self._retired: list[McpSource] = []
        self._listed: dict[str, list[Tool]] = {}

    async def offer(self, state: State, speaker: str) -> list[Tool]:
        """A server that is down still offers what it had, so that the agent hears of the fault."""
        offered: list[Tool] = []
        role = state.space.role(speaker)
        granted = role.tools if role else ()
        for server in dict.fromkeys(name.partition(".")[0] for name in granted):
            try:
                tools = await self._tools_of(server, state.place)
            except Mistake:
                if server not in self._listed:
                    raise
                tools = self._listed[server]
            names = [tool.name for tool in tools]
            for name in granted:
                if tools and name.startswith(f"{server}.") and name not in [*names, f"{server}.*"]:
                    raise Mistake(f"There is no tool '{name}'. {suggest(name, names)}")
            offered += [tool for tool in tools if _among(tool.name, granted)]
        return offered

    async def find(self, state: State, use: Use) -> Tool:
        """The tool, on a live server, unless the config or the role's template has lost it."""
        name = use.call.tool
        if not self._withdrawn(state, use):
            for tool in await self._tools_of(name.partition(".")[0], state.place):
                if tool.name == name:
                    return tool
        raise Mistake(f"The tool '{name}' has been taken away.")

    def _withdrawn(self, state: State, use: Use) -> bool:
        with suppress(Mistake):  # a template that is gone or broken leaves the meeting its copy
            seat = state.space.cast.index(state.caller(use))  # a task card may have renamed it
            role = self._project.space(state.space.name)[0].role(state.start.space.cast[seat])
            return role is not None and not _among(use.call.tool, role.tools)
        return False

    async def close(self) -> None:
        for source in (*self._sources.values(), *self._retired):
            await source.close()

    async def _tools_of(self, server: str, place: Place) -> list[Tool]:
        config = self._project.config.mcp_servers.get(server)
        if not config or not _serves(config, place):
            return []
        # Most meetings need no server, and the import would hold up every click for a second.
        await asyncio.to_thread(importlib.import_module, "bot.tools.mcp")
        from bot.tools.mcp import McpSource

        if server in self._sources and self._sources[server].config != config:
            self._retired.append(self._sources.pop(server))  # a write may still be running on it
        if server not in self._sources:
            self._sources[server] = McpSource(server, config, self._project)
        self._listed[server] = await self._sources[server].tools()
        return self._listed[server]


def _among(tool: str, granted: tuple[str, ...]) -> bool:
    return tool in granted or f"{tool.partition('.')[0]}.*" in granted


def _serves(config: McpServer, place: Place) -> bool:
    if place.direct:
        return config.direct_messages
    return not place.in_chat or config.channels is None or place.channel_id in config.channels
