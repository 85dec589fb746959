"""Whether each MCP server starts, and has the tools that the files name. None is called."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from adapters.findings import Check, Finding
from bot.errors import Mistake
from bot.project import Project
from bot.text import suggest
from bot.tools.mcp import McpSource

SILENT = "Check its entry in greenroom.yaml. If it is only slow to start, raise --timeout."


def checks(project: Project) -> list[Check]:
    return [
        Check(check, _findings(project, name, check), SILENT)
        for name in project.config.mcp_servers
        for check in [f"MCP server {name}"]
    ]


async def _findings(project: Project, name: str, check: str) -> AsyncIterator[Finding]:
    server = McpSource(name, project.config.mcp_servers[name], project)
    try:
        tools = await server.tools()
    finally:
        await server.close()
    known, writes = [tool.name for tool in tools], sum(tool.write for tool in tools)
    yield Finding(check, "ok", f"Its tools: {len(tools) - writes} to read, {writes} to write.")
    for tool, where in dict.fromkeys(_named_tools(project)):
        if tool.startswith(f"{name}.") and tool not in (*known, f"{name}.*"):
            found = f"It has no tool '{tool}', which {where} names."
            yield Finding(check, "failed", found, suggest(tool, known))


def _named_tools(project: Project) -> Iterator[tuple[str, str]]:
    config = project.config
    for name, server in config.mcp_servers.items():
        yield from ((f"{name}.{tool}", "'read_only'") for tool in server.read_only)
    yield from ((tool, "'approvals'") for tool in config.approvals.tools)
    for name in project.library.spaces.names:
        with suppress(Mistake):  # reported among the files
            roles = project.space(name)[0].everyone
            yield from ((tool, f"the space '{name}'") for role in roles for tool in role.tools)
