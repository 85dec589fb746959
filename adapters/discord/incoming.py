"""Who wrote a message from the gateway, and whether it is meant for us."""

import re

import discord

from adapters.chat.platform import IncomingMessage
from adapters.discord.api import DiscordApi, under
from adapters.discord.dialect import CODE
from adapters.discord.reading.payloads import (
    SPOKEN,
    Json,
    author_name,
    is_from_bot,
    is_reply,
    user_name,
)
from bot.meeting.values import Person, Place

_ANYONE = r"<@[!&]?\d+>|(?<!\w)@(?:everyone|here)\b"


def is_spoken(message: Json) -> bool:
    """Whether a person or a bot wrote it. Discord's own notices, such as of a pin, name one too."""
    return message["type"] in SPOKEN


def is_mention(client: discord.Client, api: DiscordApi, message: Json) -> bool:
    """Whether it names us, is a Reply to us with its ping on, or is a direct message."""
    assert client.user
    pings_us = any(user["id"] == str(client.user.id) for user in message.get("mentions", []))
    names_us = _without(_us(client, message), message["content"]) != message["content"]
    if not is_from_bot(message):
        return names_us or (pings_us and is_reply(message)) or "guild_id" not in message
    if not is_reply(message):
        return names_us or pings_us  # the text of a component can ping too
    # Two bots that answer each other's messages would never stop.
    answered = message.get("referenced_message")
    return names_us and answered is not None and not api.is_ours(answered)


def incoming_message(
    client: discord.Client, api: DiscordApi, message: Json, here: Place
) -> IncomingMessage:
    """A message for the shared handlers. `here` is the channel or thread that it is in."""

    def without(mentions: str) -> Json:
        return message | {"content": _without(mentions, message["content"])}

    text, has_more = api.history.preview(here, without(_us(client, message)))
    words, _ = api.history.preview(here, without(_ANYONE))
    ids = (message["author"]["id"], message.get("webhook_id"), message.get("application_id"))
    bot_ids = dict.fromkeys(f"discord:{each}" for each in ids if each and is_from_bot(message))
    return IncomingMessage(
        message["id"],
        under(here, message["id"]),
        Person(f"discord:{message['author']['id']}", author_name(message)),
        text=text,
        words=words,
        mentioned=is_mention(client, api, message),
        in_thread=bool(here.thread) and here.thread != message["id"],
        has_more=has_more,
        bot_ids=tuple(bot_ids),
        people=tuple(
            Person(
                f"discord:{user['id']}",
                user_name(user, user.get("member")),
            )
            for user in message.get("mentions", [])
            if not user.get("bot") and re.search(f"<@!?{user['id']}>", message["content"])
        ),
    )


def _us(client: discord.Client, message: Json) -> str:
    """A pattern for a mention of us, or of our role, which Discord often suggests instead."""
    assert client.user
    guild = client.get_guild(int(message.get("guild_id", 0)))
    role = guild.self_role if guild else None
    return f"<@!?{client.user.id}>" + (f"|<@&{role.id}>" if role else "")


def _without(mentions: str, text: str) -> str:
    return re.sub(rf"({CODE})|(?:{mentions})[,:，：]? ?", lambda found: found[1] or "", text)
