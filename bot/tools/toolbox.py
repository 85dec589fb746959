"""Which tools a role has, here and now."""

import asyncio
import importlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from redis.asyncio import Redis

from bot.errors import RefusedError, UserError
from bot.meeting.prompts.history import calls_seen_by
from bot.meeting.prompts.tool_results import long_results
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.tools.calls import may_change_task, may_write
from bot.meeting.values import TASK_TOOLS, Place
from bot.project import Project
from bot.project.config.tools import BUILT_IN_TOOLS, McpServer, PythonTools
from bot.project.space_repository import SpaceRepository
from bot.text import suggest
from bot.tools.built_in.files import file_reader
from bot.tools.built_in.images import image_generator
from bot.tools.built_in.long_results import READ_RESULT, result_reader
from bot.tools.built_in.monty_executor import code_executor
from bot.tools.built_in.sandbox_executor import sandbox_executor
from bot.tools.built_in.tool_search import FIND_TOOLS, with_search
from bot.tools.built_in.web import web_fetch
from bot.tools.python import python_tools
from bot.tools.tool import Tool, ToolContext

if TYPE_CHECKING:
    from bot.tools.mcp.source import McpSource

SANDBOXES_AT_ONCE = 4


class Toolbox:
    """Finds tools. It reads the config at each call, so removing a tool takes effect at once."""

    def __init__(self, project: Project, redis: Redis) -> None:
        self._project, self._redis = project, redis
        self._sandboxes = asyncio.Semaphore(SANDBOXES_AT_ONCE)
        self._servers: dict[str, McpSource] = {}
        self._retired: list[McpSource] = []
        self._listed: dict[str, list[Tool]] = {}

    async def offer(self, state: State, number: int, context: ToolContext) -> list[Tool]:
        """List the tools that both the role and the act allow for a turn.

        The turn's own calls don't change the list, as some models' signatures depend on it.
        The one exception is `read_result`, which joins it once a result has been shortened.
        """
        turn = state.turns[number]
        role, act = state.space.role(turn.speaker), state.space.act(turn.round)
        tools = await self.granted(role.all_tools if role else (), state.place, context)
        writes, changes = may_write(state, number), may_change_task(state, number)
        offered = [
            tool if writes else replace(tool, reads_only=True)
            for tool in tools
            if (writes or not tool.write or tool.reads_when)
            and (
                changes
                or tool.name not in TASK_TOOLS
                or tool.name in ("search_knowledge", "read_file")
            )
            and (not act or act.tools is None or _among(tool.name, act.tools))
        ]
        offered = with_search(offered, role.all_tools if role else ())
        # A turn with no tools stays without any: its model may be unable to call them.
        results = long_results(calls_seen_by(state, turn)) if offered else {}
        return [*offered, result_reader(results)] if results else offered

    async def granted(self, names: Sequence[str], place: Place, context: ToolContext) -> list[Tool]:
        """List the tools that match `names` and may be used in this place.

        A server that is down still offers its last known tools, so that the agent sees the error.
        """
        named = [name.partition(".")[0] for name in names if name != "*"]
        others = self._project.config.sources if "*" in names else ()
        granted: list[Tool] = []
        for origin in dict.fromkeys([*named, *others]):
            try:
                tools = await self.tools_of(origin, place, context)
            except UserError as error:
                if origin in named and origin not in self._listed:
                    raise
                await context.warn(self._project.secrets.hide_in_error(str(error)))
                tools = self._listed.get(origin, [])
            self._must_exist([name for name in names if name.startswith(f"{origin}.")], tools)
            granted += [tool for tool in tools if _among(tool.name, names)]
        if "*" in names and not granted:
            warning = "No tool from greenroom.yaml can be used here, so nothing is checked."
            await context.warn(warning)
        return granted

    async def find(
        self, state: State, execution: ToolExecution, context: ToolContext, spaces: SpaceRepository
    ) -> Tool:
        """Return a call's tool. Raise `RefusedError` if the config or the role no longer has it."""
        name = execution.call.tool
        if name == READ_RESULT:
            return result_reader(long_results(calls_seen_by(state, state.turns[execution.turn])))
        if name == FIND_TOOLS:
            offered = await self.offer(state, execution.turn, context)
            if finder := next((tool for tool in offered if tool.name == name), None):
                return finder
        elif not self._role_lost_tool(state, execution, spaces):
            for tool in await self.tools_of(name.partition(".")[0], state.place, context):
                if tool.name == name:
                    return tool
        raise RefusedError(f"The tool '{name}' has been taken away.")

    async def tools_of(self, origin: str, place: Place, context: ToolContext) -> list[Tool]:
        """List the tools of one source, or the one built-in tool of that name."""
        if origin in BUILT_IN_TOOLS:
            return [await self._built_in(origin, place, context)]
        source = self._project.config.sources.get(origin)
        if origin in TASK_TOOLS and not source:
            return list(filter(None, [context.task_tool(origin)]))
        if not source or not source.allowed_in(place):
            return []
        if isinstance(source, PythonTools):
            tools = await asyncio.to_thread(python_tools, origin, source, self._project.folder)
        else:
            tools = await (await self._server(origin, source)).tools()
        # A policy under a misspelt name would leave its tool under a weaker one.
        policies = self._project.config.approvals.tools
        self._must_exist([name for name in policies if name.startswith(f"{origin}.")], tools)
        self._listed[origin] = tools
        return tools

    async def close(self) -> None:
        """Close the connections to all MCP servers."""
        for server in (*self._servers.values(), *self._retired):
            await server.close()

    async def _built_in(self, name: str, place: Place, context: ToolContext) -> Tool:
        """Build a built-in tool. Direct messages don't get the config's private hosts or folder."""
        project, config = self._project, self._project.config
        match name:
            case "code_executor" if config.code_executor.command:
                return sandbox_executor(project, context, self._sandboxes)
            case "code_executor":
                return code_executor(context.meeting_files())
            case "web_fetch":
                return web_fetch(() if place.direct else config.web_fetch.allow)
            case "file_reader":
                folder = None if place.direct else config.file_reader.folder
                return file_reader(folder and project.folder / folder, await context.attachments())
        return image_generator(project, context)

    async def _server(self, name: str, config: McpServer) -> "McpSource":
        # Most meetings need no server, and the import would hold up every click for a second.
        await asyncio.to_thread(importlib.import_module, "bot.tools.mcp.source")
        from bot.tools.mcp.source import McpSource

        if name in self._servers and self._servers[name].config != config:
            self._retired.append(self._servers.pop(name))  # a write may still be running on it
        if name not in self._servers:
            self._servers[name] = McpSource(name, config, self._project, self._redis)
        return self._servers[name]

    def _role_lost_tool(
        self, state: State, execution: ToolExecution, spaces: SpaceRepository
    ) -> bool:
        with suppress(UserError):  # if the template is gone or broken, use the meeting's copy
            space = spaces.get(state.space.name)
            role = space.role(state.original_name(state.caller(execution)))
            return role is not None and not _among(execution.call.tool, role.all_tools)
        return False

    def _must_exist(self, names: list[str], tools: list[Tool]) -> None:
        known = [tool.name for tool in tools]
        for name in names:
            if known and name not in known and not name.endswith(".*"):
                raise UserError(f"There is no tool '{name}'. {suggest(name, known)}")


def _among(tool: str, names: Sequence[str]) -> bool:
    """Check whether `names` includes a tool. `*` matches all configured tools, but no built-in."""
    origin, _, own = tool.partition(".")
    return tool in names or bool(own and {"*", f"{origin}.*"} & set(names))
