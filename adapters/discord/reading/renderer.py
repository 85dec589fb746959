"""One message as Markdown, with no I/O."""

from dataclasses import dataclass, field

import discord

from adapters.discord.reading.components import component_text
from adapters.discord.reading.embeds import embed_text
from adapters.discord.reading.extras import Extras
from adapters.discord.reading.markup import Markup, emoji_name, time_in_words
from adapters.discord.reading.payloads import SPOKEN, Json, author_name

NOTICES = {kind.value: kind.name.replace("_", " ") for kind in discord.MessageType}
UNREADABLE = {"activity": "an invitation to an activity", "shared_client_theme": "a shared theme"}


@dataclass
class Renderer:
    """Renders a message and those that it quotes, and collects their files in `extras`."""

    guild: discord.Guild | None
    extras: Extras = field(default_factory=Extras)

    def typed(self, message: Json) -> str:
        """What its author typed."""
        text = Markup(message, self.guild).plain(message.get("content"))
        if (kind := message.get("type", 0)) in SPOKEN:
            return text
        if kind in NOTICES:
            return f"[Notice from Discord: {NOTICES[kind]}] {text}".strip()
        return f"{self.extras.unread(f'a message of type {kind}')} {text}".strip()

    def rest(self, message: Json) -> str:
        """All that it shows under the text, in order."""
        markup, extras = Markup(message, self.guild), self.extras
        stickers = message.get("sticker_items") or message.get("stickers") or []
        forwards = (each["message"] for each in message.get("message_snapshots") or [])
        return paragraphs(
            *(self.quote(_forwarded(each), each) for each in forwards),
            "\n".join(map(extras.file, message.get("attachments") or [])),
            *(embed_text(each, markup, extras) for each in message.get("embeds") or []),
            *(f"[Sticker: {each['name']}]" for each in stickers),
            _poll(message["poll"]) if message.get("poll") else "",
            *(component_text(each, markup, extras) for each in message.get("components") or []),
            *(extras.unread(what) for key, what in UNREADABLE.items() if message.get(key)),
        )

    def quote(self, heading: str, message: Json) -> str:
        """The whole of another message, as a quote under a heading."""
        author = f" from {author_name(message)}" if "author" in message else ""
        lines = paragraphs(self.typed(message), self.rest(message)).split("\n")
        return "\n".join([f"{heading}{author}:", *(f"> {line}".rstrip() for line in lines)])


def paragraphs(*parts: str) -> str:
    """Joins the parts that are not empty."""
    return "\n\n".join(part.strip("\n") for part in parts if part)


def _forwarded(message: Json) -> str:
    """Discord does not say who wrote a forwarded message."""
    time = time_in_words(message.get("timestamp"))
    return f"Forwarded message of {time}" if time else "Forwarded message"


def _poll(poll: Json) -> str:
    results = poll.get("results") or {}  # without them, the counts are unknown and not zero
    votes = {int(each["id"]): each["count"] for each in results.get("answer_counts", [])}
    closed = " (closed)" if results.get("is_finalized") else ""
    lines = [f"Poll{closed}: {poll['question'].get('text', '')}"]
    for answer in poll.get("answers", []):
        media = answer["poll_media"]
        label = f"{emoji_name(media.get('emoji'))} {media.get('text') or ''}".strip()
        count = f" (votes: {votes.get(answer['answer_id'], 0)})" if results else ""
        lines.append(f"- {label}{count}")
    return "\n".join(lines)
