"""Checks that need both the templates and the config. None calls a model or a server."""

from collections.abc import Iterator

from bot.config import Config
from bot.meeting.limits import SMALLEST_REPLY, typical_tokens
from bot.spaces.files import Problem, Source
from bot.spaces.inception import is_generic, lacks
from bot.spaces.loading import Library
from bot.spaces.templates import Role, Space
from bot.spaces.wording import fault_in
from bot.text import fold, suggest

LATER_TOOLS = ("code_executor", "web_fetch", "file_reader", "image_generator")


def role_problems(role: Role, source: Source, config: Config) -> Iterator[Problem]:
    models = ["default", *config.models]
    if role.model not in models:
        yield source["model"].problem(
            f"There is no model '{role.model}' under 'models' in greenroom.yaml. "
            + suggest(role.model, models)
        )
    for tool, entry in zip(role.tools, source["tools"].items(), strict=True):
        server, _, name = tool.partition(".")
        if tool in LATER_TOOLS:
            message = f"The built-in tool '{tool}' is not in this release, and is left out."
            yield entry.problem(message, "warning")
        elif not name:
            known = [*LATER_TOOLS, *(f"{each}.*" for each in config.mcp_servers)]
            yield entry.problem(
                f"There is no tool '{tool}'; a server's tool is written SERVER.TOOL. "
                + suggest(tool, known)
            )
        elif server not in config.mcp_servers:
            yield entry.problem(
                f"There is no server '{server}' under 'mcp_servers' in greenroom.yaml. "
                + suggest(server, config.mcp_servers)
            )


def space_problems(space: Space, source: Source) -> Iterator[Problem]:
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
