"""Discord's markup for mentions, emoji and times, as the words that people see."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import discord

from adapters.discord.dialect import CODE
from adapters.discord.reading.payloads import Json, user_name

_MARKUP = re.compile(
    rf"{CODE}"
    r"|<(?P<sign>@[!&]?|#)(?P<id>\d{1,20})>"
    r"|<a?(?P<emoji>:\w+:)\d+>"
    r"|<(?P<command>/[^:<>\n]+):\d+>"
    r"|<t:(?P<seconds>-?\d{1,17})(?::[a-zA-Z])?>"
    r"|<id:(?P<page>[a-z-]+)(?::\d+)?>"
)


class Markup:
    """Resolves the ids in one message, from what it carries and from its own server."""

    def __init__(self, message: Json, guild: discord.Guild | None) -> None:
        self._guild = guild
        self._users = {
            user["id"]: user_name(user, user.get("member")) for user in message.get("mentions", [])
        }
        self._channels = {each["id"]: each["name"] for each in message.get("mention_channels", [])}

    def plain(self, text: str | None) -> str:
        """The text with names for ids and dates for timestamps. Code stays as it is."""
        return _MARKUP.sub(self._words, text or "").strip()

    def _words(self, found: re.Match[str]) -> str:
        if found["sign"]:
            return self._name(found["sign"], found["id"])
        if found["seconds"]:
            with suppress(ValueError, OverflowError, OSError):
                return _in_utc(datetime.fromtimestamp(int(found["seconds"]), UTC))
        if found["page"]:
            return f"#{found['page']}"
        return found["emoji"] or found["command"] or found[0]

    def _name(self, sign: str, number: str) -> str:
        guild = self._guild
        if sign == "#":
            channel = guild.get_channel_or_thread(int(number)) if guild else None
            return f"#{channel.name if channel else self._channels.get(number, 'unknown-channel')}"
        if sign == "@&":
            role = guild.get_role(int(number)) if guild else None
            return f"@{role.name.removeprefix('@') if role else 'unknown-role'}"
        member = guild.get_member(int(number)) if guild else None
        return (
            f"@{self._users.get(number) or (member.display_name if member else f'user-{number}')}"
        )


def time_in_words(timestamp: str | None) -> str:
    """An ISO 8601 timestamp in UTC. Each person sees it in their own zone, which we don't know."""
    try:
        time = datetime.fromisoformat(timestamp or "")
        return _in_utc(time if time.tzinfo else time.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return timestamp or ""


def emoji_name(emoji: Json | None) -> str:
    """An emoji object as its character or, if it is a server's own, as `:name:`."""
    if emoji and emoji.get("id"):
        return f":{emoji.get('name') or 'emoji'}:"
    return (emoji or {}).get("name") or ""


def _in_utc(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
