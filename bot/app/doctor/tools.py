"""Whether each source of tools loads, and has the tools that the files name. None is called."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, suppress
from functools import partial

from redis.exceptions import RedisError

from bot.app.doctor.findings import Check, Finding
from bot.errors import UserError
from bot.project import Project
from bot.project.config.tools import McpServer, PythonTools
from bot.storage.store import open_store
from bot.text import shorten, suggest
from bot.tools.built_in.sandbox_process import run_in_sandbox
from bot.tools.mcp.source import McpSource
from bot.tools.python import in_daemon_thread, python_tools
from bot.tools.tool import Tool

SANDBOX = "Code sandbox"
IF_SILENT = "Check its entry in greenroom.yaml. If it is only slow to start, raise --timeout."


def checks(project: Project) -> list[Check]:
    """One check for each Python module and MCP server, and for the sandbox."""
    listed = []
    for name, source in project.config.sources.items():
        if isinstance(source, McpServer) and source.disabled:
            continue
        check = f"{'Python tools' if isinstance(source, PythonTools) else 'MCP server'} {name}"
        listed.append(Check(check, _findings(project, name, check), IF_SILENT))
    if project.config.code_executor.command:
        listed.append(Check(SANDBOX, _sandbox_findings(project), IF_SILENT))
    return listed


def named_tools(project: Project) -> Iterator[tuple[str, str]]:
    """Each tool that the config or a space names, and where it is named."""
    config = project.config
    for name, source in config.sources.items():
        yield from ((f"{name}.{entry.tool}", "'read_only'") for entry in source.read_only)
    yield from ((tool, "'approvals'") for tool in config.approvals.tools)
    for name in project.spaces.names:
        with suppress(UserError):  # reported among the files
            roles = project.spaces.get(name).everyone
            yield from ((tool, f"the space '{name}'") for role in roles for tool in role.all_tools)


async def _findings(project: Project, name: str, check: str) -> AsyncIterator[Finding]:
    tools = await _load(project, name)
    known, writes = [tool.name for tool in tools], sum(tool.write for tool in tools)
    both = [tool for tool in tools if tool.reads_when]
    counts = f"{len(tools) - writes} to read, {writes - len(both)} to write"
    counts += f", {len(both)} for both" if both else ""
    yield Finding(check, "ok", f"Its tools: {counts}.")
    for each in both:
        for argument in each.unknown_arguments():
            found = f"'{each.name}' has no argument '{argument}', so every call of it is a write."
            fix = f"Fix its 'when'. {suggest(argument, each.schema['properties'])}"
            yield Finding(check, "failed", found, fix)
    for tool, where in dict.fromkeys(named_tools(project)):
        if tool.startswith(f"{name}.") and tool not in (*known, f"{name}.*"):
            found = f"It has no tool '{tool}', which {where} names."
            yield Finding(check, "failed", found, suggest(tool, known))


async def _load(project: Project, name: str) -> list[Tool]:
    source = project.config.sources[name]
    if isinstance(source, PythonTools):
        return await in_daemon_thread(partial(python_tools, name, source, project.folder))
    async with AsyncExitStack() as stack:
        redis = None
        if source.may_use_oauth:
            with suppress(UserError, RedisError):  # reported under Redis
                redis = (await stack.enter_async_context(open_store(project, read_only=True))).redis
        server = McpSource(name, source, project, redis)
        stack.push_async_callback(server.close)
        return await server.tools()


async def _sandbox_findings(project: Project) -> AsyncIterator[Finding]:
    run = await run_in_sandbox(project, "import platform; print(platform.python_version())", {})
    if run.status == 0:
        yield Finding(SANDBOX, "ok", f"It runs Python {shorten(run.start, 20)}.")
    else:
        found = f"A line of Python failed in it: {shorten(run.start, 200) or 'no answer came'}."
        yield Finding(SANDBOX, "failed", found, IF_SILENT)
