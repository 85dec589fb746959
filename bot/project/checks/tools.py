"""Whether the tools that a file names exist, and the conditions under `read_only` can work."""

from collections.abc import Iterator

from bot.meeting.values import TASK_TOOLS
from bot.project.config import Config
from bot.project.config.tools import ALWAYS, BUILT_IN_TOOLS
from bot.spaces import cel
from bot.spaces.files import Problem, Source
from bot.text import suggest

CALL_FIELDS = ("name", "arguments")
SAMPLES: tuple[object, ...] = ("1", 1, True, [], {})
AN_ARGUMENT = "Write an argument as tool.arguments.NAME."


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


def read_only_problems(config: Config, source: Source) -> Iterator[Problem]:
    """A problem for each fault in a `when`."""
    for key in ("mcp_servers", "python_tools"):
        for name, tools in getattr(config, key).items():
            written = source[key][name]["read_only"].items()
            for entry, at in zip(tools.read_only, written, strict=False):
                if entry.when != ALWAYS:
                    yield from map(at["when"].problem, _condition_faults(entry.when))


def _condition_faults(when: str) -> list[str]:
    if faults := list(cel.problems_in(when, ["tool"], (), hint=AN_ARGUMENT)):
        return faults
    if unknown := [field for field in cel.members_in(when, "tool") if field not in CALL_FIELDS]:
        return [f"A tool call has no '{field}' here. {AN_ARGUMENT}" for field in unknown]
    # The arguments' types are known only once the source runs. So each type is tried.
    names, faults = cel.members_in(when, "tool.arguments"), []
    for sample in SAMPLES:
        try:
            cel.holds(when, {"tool": {"name": "", "arguments": dict.fromkeys(names, sample)}})
        except cel.TypeMismatchError as mismatch:
            faults.append(f"This can never be evaluated: {mismatch}.")
        except cel.EvaluationError:
            return []  # it may be, on other values
        else:
            return []
    return faults[:1] if len(names) <= 1 else []  # several may be of different types
