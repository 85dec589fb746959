"""Which servers the bot is in, and which of them a channel or a person belongs to."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import discord

from adapters.discord.transport import translated


def joined(client: discord.Client) -> list[str]:
    """The servers' ids as the config writes them, in the order in which the bot joined."""

    def since(guild: discord.Guild) -> datetime:
        # A server that is listed but not loaded yet was joined before this connection.
        return (guild.me and guild.me.joined_at) or datetime.min.replace(tzinfo=UTC)

    return [f"discord:{guild.id}" for guild in sorted(client.guilds, key=since)]


async def of_channel(client: discord.Client, channel: int) -> int | None:
    """The id of a channel's server, or None if the bot is not in it."""
    if guild := getattr(client.get_channel(channel), "guild", None):
        return int(guild.id)
    with translated(), suppress(discord.NotFound, discord.Forbidden):
        found: Any = await client.http.get_channel(channel)
        return int(found["guild_id"]) if "guild_id" in found else None
    return None


async def has_member(client: discord.Client, servers: Sequence[int], user: int) -> bool:
    """Whether the user is in one of these servers right now."""
    for server in filter(client.get_guild, servers):
        with translated(), suppress(discord.NotFound, discord.Forbidden):
            await client.http.get_member(server, user)
            return True
    return False
