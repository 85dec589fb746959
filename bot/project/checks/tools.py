"""Whether the tools that a file names exist."""

from collections.abc import Iterator

from bot.meeting.values import TASK_TOOLS
from bot.project.config import Config
from bot.project.config.tools import BUILT_IN_TOOLS
from bot.spaces.files import Problem, Source
from bot.text import suggest


def tool_problems(names: tuple[str, ...], source: Source, config: Config) -> Iterator[Problem]:
    """A problem for each of these tools that does not exist."""
    for name, entry in zip(names, source.items(), strict=True):
        if fault := unknown_tool(name, config):
            yield entry.problem(fault)


def unknown_tool(name: str, config: Config) -> str | None:
    """Says why a name is not a tool, if so. An MCP server's tools are known only once it runs."""
    origin, _, tool = name.partition(".")
    if name in (*BUILT_IN_TOOLS, *TASK_TOOLS, "*"):
        return None
    if not tool:
        known = [*BUILT_IN_TOOLS, *TASK_TOOLS, *(f"{each}.*" for each in config.sources)]
        return f"There is no tool '{name}'; others are written SOURCE.TOOL. {suggest(name, known)}"
    if origin not in config.sources:
        where = "under 'mcp_servers' or 'python_tools' in greenroom.yaml"
        return f"There is no source '{origin}' {where}. {suggest(origin, config.sources)}"
    if (python := config.python_tools.get(origin)) and tool != "*":
        functions = [reference.partition(":")[2] for reference in python.functions]
        if tool not in functions:
            return f"'{origin}' has no function '{tool}'. {suggest(tool, functions)}"
    return None
