"""The fewest permissions with which everything works, and what a person's own let them read."""

from contextlib import suppress

import discord

from adapters.discord.transport import translated

# In Discord's own words, with each one's bit.
PERMISSIONS = {
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Read Message History": 1 << 16,
    "Create Public Threads": 1 << 35,
    "Send Messages in Threads": 1 << 38,
    "Attach Files": 1 << 15,
    "Manage Webhooks": 1 << 29,
    "Add Reactions": 1 << 6,
}
# Those that meetings can do without, with what each one adds.
OPTIONAL = {
    "Attach Files": "posts pictures and long results",
    "Manage Webhooks": "gives each agent its own name",
    "Add Reactions": "marks a mention as heard",
}
NO_THREADS = (
    "The chat of a voice or stage channel has no threads, so it can't hold a meeting. "
    "Use a text channel or a forum."
)
INVITE = (
    "https://discord.com/oauth2/authorize?client_id=APPLICATION_ID"
    f"&scope=bot+applications.commands&permissions={sum(PERMISSIONS.values())}"
)


def obstacle(channel: discord.abc.GuildChannel, in_thread: bool) -> str | None:
    """A sentence that says why this channel can't hold a meeting, or None."""
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        return NO_THREADS
    granted = channel.permissions_for(channel.guild.me).value
    needed = ["View Channel", "Read Message History", "Send Messages in Threads"]
    needed += [] if in_thread else ["Send Messages", "Create Public Threads"]
    if missing := [name for name in needed if not granted & PERMISSIONS[name]]:
        return f"To hold a meeting here, Greenroom needs the permission {' and '.join(missing)}."
    return None


async def may_read(channel: discord.abc.GuildChannel, user: int) -> bool:
    """Whether a user is in the channel's server, and may read the channel's history right now."""
    with translated(), suppress(discord.NotFound, discord.Forbidden):
        granted = channel.permissions_for(await channel.guild.fetch_member(user))
        return granted.view_channel and granted.read_message_history
    return False
