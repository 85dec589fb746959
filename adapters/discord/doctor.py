"""Checks the token, switches, permissions and roles. It posts nothing, and opens no socket."""

from collections.abc import AsyncIterator, Iterator, Sequence

import discord

from adapters.discord.connection import NO_CONTENT, log_in, reads_content
from adapters.discord.permissions import INVITE, NO_THREADS, OPTIONAL, PERMISSIONS
from adapters.discord.settings import DiscordSettings
from adapters.discord.transport import ProxyConnector, translated
from bot.app.doctor.findings import Check, Finding
from bot.errors import UserError
from bot.project import Project
from bot.project.config import Config

IF_SILENT = "Check that this machine can reach Discord, and DISCORD_API_URL if it is set."


def checks(project: Project, channels: Sequence[str]) -> list[Check]:
    """What `doctor` asks Discord."""
    settings = DiscordSettings.of(project.environment)
    return [Check("Discord", _findings(settings, project.config, channels), IF_SILENT)]


async def _findings(
    settings: DiscordSettings, config: Config, channels: Sequence[str]
) -> AsyncIterator[Finding]:
    intents = discord.Intents(guilds=True)
    async with discord.Client(intents=intents, connector=ProxyConnector()) as client:
        await log_in(client, settings)
        assert client.user
        assert client.application
        yield Finding("Discord token", "ok", f"It is {client.user.name}.")
        yield _intent(client)
        if client.application.bot_public:
            found = "Public Bot is on, so anyone can add Greenroom to a server of their own."
            fix = (
                "Set 'Install Link' to None on the 'Installation' page, then turn off "
                "'Public Bot' on the 'Bot' page."
            )
            yield Finding("Discord Public Bot", "warning", found, fix)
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
                for finding in _silent_roles(config, us):
                    yield finding
                for channel in await guild.fetch_channels():
                    if str(channel.id) in unseen:
                        unseen.remove(str(channel.id))
                        yield _in_channel(channel, channel.permissions_for(us))
    for name in unseen:
        found = "It is in none of Greenroom's servers, or is hidden from it."
        fix = f"Correct the id in greenroom.yaml, or allow View Channel. In a new server? {invite}"
        yield Finding(f"Channel discord:{name}", "failed", found, fix)


def _intent(client: discord.Client) -> Finding:
    if reads_content(client):
        return Finding("Discord intents", "ok", "Message Content is on.")
    return Finding.of("Discord intents", UserError(NO_CONTENT))


def _in_server(name: str, granted: discord.Permissions) -> Finding:
    """Only a warning, since a channel can grant what the server does not."""
    check = f"Discord server {name}"
    if missing := _missing(granted):
        fix = "Allow that for Greenroom's role, under Server Settings > Roles."
        return Finding(check, "warning", _lacks(missing), fix)
    return Finding(check, "ok", "Greenroom has every permission that it uses.")


def _in_channel(channel: discord.abc.GuildChannel, granted: discord.Permissions) -> Finding:
    check = f"Channel discord:{channel.id}"
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        return Finding.of(check, UserError(NO_THREADS))
    if missing := _missing(granted):
        found = _lacks(missing)
        fix = "Allow that for Greenroom, under Edit Channel > Permissions."
        return Finding(check, "warning" if set(missing) <= set(OPTIONAL) else "failed", found, fix)
    return Finding(check, "ok", "Greenroom can hold meetings in it.")


def _silent_roles(config: Config, us: discord.Member) -> Iterator[Finding]:
    """The roles that the config has us ping, and that a ping would not notify."""
    pinged = config.alerts.pinged
    for entry in config.approvals.entries:
        pinged |= {*entry.approvers, *entry.escalate_to}
    for role in us.guild.roles:
        can_ping = role.mentionable or us.guild_permissions.mention_everyone
        if f"discord:{role.id}" in pinged and not can_ping:
            found = f"Greenroom can't ping {role.name}, so its members would not be notified."
            fix = "Turn on 'Allow anyone to @mention this role', under Server Settings > Roles."
            yield Finding(f"Role discord:{role.id}", "warning", found, fix)


def _lacks(missing: list[str]) -> str:
    uses = "".join(f" {name} {OPTIONAL[name]}." for name in missing if name in OPTIONAL)
    return f"Greenroom lacks {', '.join(missing)}.{uses}"


def _missing(granted: discord.Permissions) -> list[str]:
    return [name for name, bit in PERMISSIONS.items() if not granted.value & bit]
