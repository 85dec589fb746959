"""Checks that need both the templates and the config. None calls a model or a server."""

from collections.abc import Iterator

from bot.config import Config
from bot.meeting.limits import typical_tokens
from bot.spaces.files import Problem, Source
from bot.spaces.loading import Library
from bot.spaces.templates import Role, Space
from bot.text import suggest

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
    needed = typical_tokens(space)
    if space.limits.tokens and space.limits.tokens < needed:
        yield source["limits"]["tokens"].problem(
            f"{space.rounds} rounds need about {needed:,} tokens, since every call is billed for "
            "the whole history, so this meeting will be cut short. Raise 'tokens' or leave it out.",
            "warning",
        )


def config_problems(config: Config, source: Source, library: Library) -> Iterator[Problem]:
    for channel, name in config.channels.items():
        if not library.spaces.has(name):
            fix = suggest(name, library.spaces.names)
            yield source["channels"][channel].problem(f"There is no space '{name}'. {fix}")
