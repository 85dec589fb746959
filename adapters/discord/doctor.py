"""Checks the token, the intent and the permissions. It posts nothing, and opens no socket."""

from collections.abc import AsyncIterator, Mapping, Sequence

import discord

from adapters.discord.connection import NO_CONTENT, log_in
from adapters.discord.permissions import INVITE, OPTIONAL, PERMISSIONS
from adapters.discord.settings import DiscordSettings
from adapters.discord.transport import translated
from bot.app.doctor.findings import Check, Finding
from bot.errors import UserError

IF_SILENT = "Check that this machine can reach Discord, and DISCORD_API_URL if it is set."


def checks(environment: Mapping[str, str], channels: Sequence[str]) -> list[Check]:
    """What `doctor` asks Discord."""
    settings = DiscordSettings.of(environment)
    return [Check("Discord", _findings(settings, channels), IF_SILENT)]


async def _findings(settings: DiscordSettings, channels: Sequence[str]) -> AsyncIterator[Finding]:
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        await log_in(client, settings)
        assert client.user
        assert client.application
        yield Finding("Discord token", "ok", f"It is {client.user.name}.")
        yield _intent(client.application.flags)
        if client.application.interactions_endpoint_url:
            found = "Clicks and commands go to a URL, and never reach Greenroom."
            fix = "Clear 'Interactions Endpoint URL' on the 'General Information' page."
            yield Finding("Discord interactions", "failed", found, fix)
        invite = f"Invite it: {INVITE.replace('APPLICATION_ID', str(client.application.id))}"
        unseen = list(channels)
        with translated():
            servers = [each.id async for each in client.fetch_guilds(with_counts=False)]
            if not servers:
                yield Finding("Discord servers", "failed", "Greenroom is in no server.", invite)
            for server in servers:
                guild = await client.fetch_guild(server, with_counts=False)
                us = await guild.fetch_member(client.user.id)
                yield _in_server(guild.name, us.guild_permissions)
                for channel in await guild.fetch_channels():
                    if str(channel.id) in unseen:
                        unseen.remove(str(channel.id))
                        yield _in_channel(channel.id, channel.permissions_for(us))
    for name in unseen:
        found = "It is in none of Greenroom's servers, or is hidden from it."
        fix = f"Correct the id in greenroom.yaml, or allow View Channel. In a new server? {invite}"
        yield Finding(f"Channel discord:{name}", "failed", found, fix)


def _intent(flags: discord.ApplicationFlags) -> Finding:
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        return Finding("Discord intents", "ok", "Message Content is on.")
    return Finding.of("Discord intents", UserError(NO_CONTENT))


def _in_server(name: str, granted: discord.Permissions) -> Finding:
    """Only a warning, since a channel can grant what the server does not."""
    check = f"Discord server {name}"
    if missing := _missing(granted):
        fix = "Allow that for Greenroom's role, under Server Settings > Roles."
        return Finding(check, "warning", f"Greenroom lacks {', '.join(missing)}.", fix)
    return Finding(check, "ok", "Greenroom has every permission that it uses.")


def _in_channel(channel: int, granted: discord.Permissions) -> Finding:
    check = f"Channel discord:{channel}"
    if missing := _missing(granted):
        found = f"Greenroom lacks {', '.join(missing)}."
        fix = "Allow that for Greenroom, under Edit Channel > Permissions."
        return Finding(check, "warning" if set(missing) <= set(OPTIONAL) else "failed", found, fix)
    return Finding(check, "ok", "Greenroom can hold meetings in it.")


def _missing(granted: discord.Permissions) -> list[str]:
    return [name for name, bit in PERMISSIONS.items() if not granted.value & bit]
