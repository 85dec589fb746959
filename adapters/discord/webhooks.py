"""One webhook a channel, through which each agent speaks under its own name."""

import asyncio
import re
import time
from collections import defaultdict

import discord

from adapters.chat.platform import Persona

NAME = "Greenroom"
ASK_AGAIN_SECONDS = 60
AVATAR = "https://cdn.discordapp.com/embed/avatars/{}.png"  # Discord's own six

_Channel = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel


class Webhooks:
    """Finds or creates our webhook in each channel, and caches it."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._known: dict[int, discord.Webhook] = {}
        self._refused: dict[int, float] = {}
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, channel: int) -> discord.Webhook | None:
        """A channel's webhook. None without the permission, or if it has Discord's limit of 15."""
        async with self._locks[channel]:
            if channel not in self._known and self._refused.get(channel, 0) < time.monotonic():
                try:
                    self._known[channel] = await self._find_or_make(channel)
                except discord.DiscordServerError:
                    raise
                except discord.HTTPException:
                    self._refused[channel] = time.monotonic() + ASK_AGAIN_SECONDS
        return self._known.get(channel)

    def has(self, webhook: int) -> bool:
        """Whether this is the id of a webhook that this process posts through."""
        return any(each.id == webhook for each in self._known.values())

    def forget(self, channel: int) -> None:
        """Drops a deleted webhook from the cache."""
        self._known.pop(channel, None)

    async def _find_or_make(self, channel_id: int) -> discord.Webhook:
        client = self._client
        channel = client.get_channel(channel_id) or await client.fetch_channel(channel_id)
        assert isinstance(channel, _Channel)
        if found := await self._oldest(channel):
            return found
        made = await channel.create_webhook(name=NAME)
        # Another process may have made one in the same moment. Both settle on the older.
        oldest = await self._oldest(channel) or made
        if oldest.id != made.id:
            await made.delete()
        return oldest

    async def _oldest(self, channel: _Channel) -> discord.Webhook | None:
        ours = [h for h in await channel.webhooks() if h.token and h.user == self._client.user]
        return min(ours, key=lambda hook: hook.id, default=None)


def username(persona: Persona) -> str:
    """An agent's name for a webhook. Discord refuses one that contains "discord" or "clyde"."""
    return re.sub(r"(?i)(dis)(cord)|(cly)(de)", r"\1\3·\2\4", persona.name)[:80]


def avatar(persona: Persona) -> str:
    """The URL of an agent's picture, or of one of Discord's default ones."""
    return persona.picture or AVATAR.format(persona.position % 6)
