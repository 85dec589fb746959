"""`/greenroom` and its subcommands. Discord allows no bare command beside them, hence `start`."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from discord import Interaction, Message, app_commands

from adapters.chat.commands.all_commands import COMMANDS
from adapters.chat.context import ChatContext
from adapters.chat.interactions import slash_commands
from adapters.chat.platform import PlatformError
from adapters.discord.interaction import DiscordInteraction
from bot.app import StorageError
from bot.app.spaces import usable
from bot.errors import UserError
from bot.text import normalize

Choices = list[app_commands.Choice[str]]


def commands(context: ChatContext) -> app_commands.Group:
    """Builds the `/greenroom` group, with a subcommand for each chat command."""
    group = app_commands.Group(name="greenroom", description="Convene AI experts")

    async def spaces(interaction: Interaction, typed: str) -> Choices:
        if not await _is_served(context, interaction):
            return []
        place = DiscordInteraction(interaction).place
        here = usable(await context.project_for_form(place), place)
        return _choices((space.name for space in here), typed)

    async def roles(interaction: Interaction, typed: str) -> Choices:
        """Completes the last of a list of names."""
        if not await _is_served(context, interaction):
            return []
        *before, last = (name.strip() for name in typed.split(","))
        place = DiscordInteraction(interaction).place
        project, usual = await asyncio.gather(
            context.project_for_form(place), context.usual_space(place)
        )
        name = interaction.namespace.space or usual
        with suppress(UserError):
            left = (role for role in project.spaces.get(name).cast if role not in before)
            return _choices(left, last, "".join(f"{each}, " for each in before))
        return []

    @group.command(description="Start a meeting")
    @app_commands.describe(
        space="The kind of meeting", topic="What it is about", roles="Who takes part, with commas"
    )
    @app_commands.autocomplete(space=spaces, roles=roles)
    async def start(
        interaction: Interaction, space: str = "", topic: str = "", roles: str = ""
    ) -> None:
        cast = tuple(filter(None, map(str.strip, roles.split(","))))
        ours = DiscordInteraction(interaction)
        await slash_commands.open_form(context, ours, space=space, topic=topic, cast=cast)

    @group.command(description=COMMANDS["use"].summary)
    @app_commands.describe(space="The kind of meeting")
    @app_commands.autocomplete(space=spaces)
    async def use(interaction: Interaction, space: str) -> None:
        await slash_commands.slash(context, DiscordInteraction(interaction), f"use {space}")

    async def plain(interaction: Interaction) -> None:
        await run(interaction, "")

    async def with_text(interaction: Interaction, text: str = "") -> None:
        await run(interaction, text)

    async def run(interaction: Interaction, text: str) -> None:
        assert interaction.command
        typed = f"{interaction.command.name} {text}"
        await slash_commands.slash(context, DiscordInteraction(interaction), typed)

    for name, verb in COMMANDS.items():
        if group.get_command(name):
            continue
        declare = group.command(name=name, description=verb.summary)
        if verb.takes:
            app_commands.describe(text=verb.takes)(declare(with_text))
        else:
            declare(plain)
    return group


def fork(context: ChatContext) -> app_commands.ContextMenu:
    """Builds the "Fork from here" item of a message's menu."""

    async def chosen(interaction: Interaction, message: Message) -> None:
        await slash_commands.fork_from(context, DiscordInteraction(interaction), str(message.id))

    return app_commands.ContextMenu(name="Fork from here", callback=chosen)


async def _is_served(context: ChatContext, interaction: Interaction) -> bool:
    with suppress(UserError, PlatformError, StorageError):
        await context.admit(DiscordInteraction(interaction))
        return True
    return False


def _choices(names: Iterable[str], typed: str, prefix: str = "") -> Choices:
    found = [prefix + name for name in names if normalize(typed) in normalize(name)]
    return [app_commands.Choice(name=each, value=each) for each in found if len(each) <= 100][:25]
