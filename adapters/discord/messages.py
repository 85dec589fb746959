"""Discord's messages as plain text."""

import discord

from adapters.chat.platform import Attachment, ThreadMessage


def thread_message(message: discord.Message) -> ThreadMessage:
    """A Discord message as a `ThreadMessage`, with the text of a bot's embeds."""
    if message.type is discord.MessageType.thread_starter_message and message.reference:
        starter = message.reference.resolved
        message = starter if isinstance(starter, discord.Message) else message
    embeds = message.embeds if message.author.bot else []  # where alerts keep their text
    parts = [part for e in embeds for part in (e.title, e.description, *_fields(e)) if part]
    text = "\n".join([plain(message, message.content), *parts]).strip()
    files = tuple(map(_attachment, message.attachments))
    return ThreadMessage(str(message.id), message.author.display_name, text, files)


def plain(message: discord.Message, text: str) -> str:
    """The text with names for ids."""
    for user in message.mentions:
        for written in (f"<@{user.id}>", f"<@!{user.id}>"):
            text = text.replace(written, f"@{user.display_name}")
    for role in message.role_mentions:
        text = text.replace(role.mention, f"@{role.name}")
    for channel in message.channel_mentions:
        text = text.replace(channel.mention, f"#{channel.name}")
    forwarded = (f"(forwarded) {snapshot.content}" for snapshot in message.message_snapshots)
    return "\n".join([text, *forwarded]).strip()


def _attachment(file: discord.Attachment) -> Attachment:
    return Attachment(file.filename, file.content_type or "", file.size, file.url)


def _fields(embed: discord.Embed) -> list[str]:
    return [f"{field.name}: {field.value}" for field in embed.fields]
