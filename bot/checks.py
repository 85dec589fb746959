"""Checks that need both the templates and the config. None calls a model or a server."""

from collections.abc import Iterator
from pathlib import Path

from bot.config import Config
from bot.config.tools import BUILT_IN_TOOLS
from bot.meeting.limits import SMALLEST_REPLY, typical_tokens
from bot.spaces.files import Problem, Source
from bot.spaces.inception import is_generic, lacks
from bot.spaces.loading import Library
from bot.spaces.templates import Role, Space
from bot.spaces.wording import fault_in
from bot.text import fold, suggest


def role_problems(role: Role, source: Source, config: Config) -> Iterator[Problem]:
    models = ["default", *config.models]
    if role.model not in models:
        yield source["model"].problem(
            f"There is no model '{role.model}' under 'models' in greenroom.yaml. "
            + suggest(role.model, models)
        )
    yield from _tool_problems(role.tools, source["tools"], config)


def _tool_problems(names: tuple[str, ...], source: Source, config: Config) -> Iterator[Problem]:
    for name, entry in zip(names, source.items(), strict=True):
        if fault := _unknown_tool(name, config):
            yield entry.problem(fault)


def _unknown_tool(name: str, config: Config) -> str | None:
    """An MCP server's own tools are known only once it runs."""
    origin, _, tool = name.partition(".")
    if name in (*BUILT_IN_TOOLS, "*"):
        return None
    if not tool:
        known = [*BUILT_IN_TOOLS, *(f"{each}.*" for each in config.sources)]
        return f"There is no tool '{name}'; others are written SOURCE.TOOL. {suggest(name, known)}"
    if origin not in config.sources:
        where = "under 'mcp_servers' or 'python_tools' in greenroom.yaml"
        return f"There is no source '{origin}' {where}. {suggest(origin, config.sources)}"
    if (python := config.python_tools.get(origin)) and tool != "*":
        functions = [reference.partition(":")[2] for reference in python.functions]
        if tool not in functions:
            return f"'{origin}' has no function '{tool}'. {suggest(tool, functions)}"
    return None


def space_problems(space: Space, source: Source, config: Config | None) -> Iterator[Problem]:
    for index, act in enumerate(space.acts if config else ()):
        yield from _tool_problems(
            act.tools or (), source["acts"][index]["tools"], config or Config()
        )
    if space.rounds < sum(act.rounds for act in space.acts):
        yield source["limits"]["rounds"].problem("The acts take more rounds. Leave 'rounds' out.")
    yield from _cast_problems(space, source)
    yield from _prompt_problems(space, source)
    if space.candidates > 1 and not space.critic:
        yield source["candidates"].problem("Nobody would choose among the drafts. Add a 'critic'.")
    for key in ("specify_task", "plan_task", "propose_cast"):
        if getattr(space, key) and space.mode != "role_play":
            yield source[key].problem(f"'{key}' is for role-play. Add 'mode: role_play'.")
    if (space.limits.output_tokens or SMALLEST_REPLY) < SMALLEST_REPLY:
        message = f"No turn begins with under {SMALLEST_REPLY} tokens left. Raise 'output_tokens'."
        yield source["limits"]["output_tokens"].problem(message, "warning")
    needed = typical_tokens(space)
    if space.limits.tokens and space.limits.tokens < needed:
        yield source["limits"]["tokens"].problem(
            f"{space.rounds} rounds need about {needed:,} tokens, since every call is billed for "
            "the whole history, so this meeting will be cut short. Raise 'tokens' or leave it out.",
            "warning",
        )


def _cast_problems(space: Space, source: Source) -> Iterator[Problem]:
    if space.misfit:
        yield source["roles"].problem(f"{space.misfit} This has {len(space.roles)}.")
    names = [fold(role.name) for role in space.everyone]
    for index, role in enumerate(space.everyone):
        entry = source["roles"][index] if index < len(space.roles) else source["critic"]
        if names[index] in names[:index]:
            yield entry.problem(f"Two roles are called '{role.name}'. Rename one.")
        if space.mode != "role_play" or role is space.critic:
            continue
        if is_generic(role):
            fix = "Name a profession, such as 'Stock trader'."
            yield entry.problem(f"'{role.name}' is a generic role. {fix}", "warning")
        if not role.boundary:
            fix = "Say in one line what it leaves to the other."
            yield entry.problem(f"'{role.name}' has no 'boundary'. {fix}", "warning")


def _prompt_problems(space: Space, source: Source) -> Iterator[Problem]:
    faults = [(name, fault_in(name, text)) for name, text in space.prompts.items()]
    if not any(fault for _, fault in faults) and space.mode == "role_play" and not space.misfit:
        faults += lacks(space)
    yield from (source["prompts"][name].problem(fault) for name, fault in faults if fault)


def config_problems(config: Config, source: Source, library: Library) -> Iterator[Problem]:
    approvers, quorum = set(config.approvals.approvers), config.approvals.quorum
    if 0 < len(approvers) < quorum:
        message = f"This takes {quorum} different people. Unless a group is listed, list more."
        yield source["approvals"]["quorum"].problem(message, "warning")
    for channel, name in config.channels.items():
        if not library.spaces.has(name):
            fix = suggest(name, library.spaces.names)
            yield source["channels"][channel].problem(f"There is no space '{name}'. {fix}")
    for name in config.python_tools.keys() & config.mcp_servers.keys():
        yield source["python_tools"][name].problem(
            f"An MCP server is also called '{name}'. Rename one."
        )
    routes = source["alerts"]["routes"]
    for index, route in enumerate(config.alerts.routes):
        if not library.spaces.has(route.space):
            fix = suggest(route.space, library.spaces.names)
            yield routes[index]["space"].problem(f"There is no space '{route.space}'. {fix}")
    if config.alerts.routes and config.alerts.routes[-1].match:
        yield routes.problem(
            "Some alerts would have no channel. End with a route that has no 'match'."
        )


def policy_problems(config: Config, source: Source, folder: Path) -> Iterator[Problem]:
    """A misspelt name here would silently leave a weaker policy in force."""
    approvals = config.approvals
    for name in approvals.spaces:
        if not (spaces := Library(folder).spaces).has(name):
            fix = suggest(name, spaces.names)
            yield source["spaces"][name].problem(f"There is no space '{name}'. {fix}")
    for name in approvals.tools:
        if fault := _unknown_tool(name, config) or (name == "*" and "Write that at the top level."):
            yield source["tools"][name].problem(fault)
    timed = any(entry.escalate_seconds for entry in approvals.entries)
    if timed != any(entry.escalate_to for entry in approvals.entries):
        yield source.problem("Escalation takes both 'escalate_to' and 'escalate_seconds'.")
