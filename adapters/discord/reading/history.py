"""Fetches messages, with those that they answer or link to."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import discord

from adapters.chat.platform import MessageDeletedError, RejectedError, ThreadMessage, order
from adapters.discord.dialect import CODE
from adapters.discord.reading.payloads import (
    THREAD_STARTER,
    Json,
    author_name,
    is_from_bot,
    is_reply,
)
from adapters.discord.reading.renderer import Renderer, paragraphs
from adapters.discord.transport import translated
from bot.meeting.values import Place
from bot.platforms import PLATFORMS

PAGE = 100
MOST_LINKS = 5  # in one message
PERMISSION = "Read Message History"
LINK = re.compile(
    rf"{CODE}|{PLATFORMS['discord'].message_link}(?:\d+|@me)/(?P<channel>\d+)/(?P<message>\d+)"
)


class ThreadHistory:
    """Reads a thread's messages. It reads no channel but the thread and its parent."""

    def __init__(self, client: discord.Client, is_ours: Callable[[Json], bool]) -> None:
        self._client = client
        self._is_ours = is_ours

    async def after(self, place: Place, message: str) -> list[Json]:
        """A page of the messages after this one, oldest first."""
        with translated(PERMISSION):
            channel = place.thread or place.channel
            found: Any = await self._client.http.logs_from(channel, PAGE, after=message)
        return sorted(found, key=lambda each: order(each["id"]))

    async def page(
        self, place: Place, cursor: str | None
    ) -> tuple[list[ThreadMessage], str | None]:
        """Part of a thread, and the cursor for the next part."""
        found = await self.after(place, cursor or "0")
        return [await self._read(place, each) for each in found], found[-1]["id"] if found else None

    async def message(self, place: Place, message: str) -> ThreadMessage:
        """One message of a thread, or the one that the thread is under."""
        is_forum = isinstance(self._client.get_channel(int(place.channel)), discord.ForumChannel)
        in_parent = not place.thread or (message == place.thread and not is_forum)
        found = await self._fetch(place.channel if in_parent else place.thread, message)
        return await self._read(place, found)

    def preview(self, place: Place, message: Json) -> tuple[str, bool]:
        """A message's text, and whether reading it would find more. This makes no call."""
        renderer = self._renderer(place)
        text, rest = _text_and_rest(renderer, message)
        extras, quotes = renderer.extras, self._quotes_reply(place, message) or _links(message)
        return text, any([rest, quotes, _is_post(message), extras.attachments, extras.left_out])

    async def _read(self, place: Place, message: Json) -> ThreadMessage:
        renderer = self._renderer(place)
        if message["type"] == THREAD_STARTER:  # an empty pointer to the message in the channel
            if not (starter := await self._referenced(message)):
                lost = renderer.extras.unread("the deleted message that this thread is under")
                left_out = tuple(renderer.extras.left_out)
                return ThreadMessage(message["id"], "Discord", lost, left_out=left_out)
            message = starter
        title = await self._title(place) if _is_post(message) else ""
        answered = await self._answered(place, renderer, message)
        text, rest = _text_and_rest(renderer, message)
        links = await self._linked(place, renderer, message)
        return ThreadMessage(
            message["id"],
            author_name(message),
            text,
            attachments=tuple(dict.fromkeys(renderer.extras.attachments)),
            more=paragraphs(title, answered, rest, *links),
            left_out=tuple(dict.fromkeys(renderer.extras.left_out)),
        )

    async def _title(self, place: Place) -> str:
        client, post = self._client, int(place.thread)
        with translated():
            thread = client.get_channel(post) or await client.fetch_channel(post)
        assert isinstance(thread, discord.Thread)
        tags = ", ".join(tag.name for tag in thread.applied_tags)
        return f"Title of the post: {thread.name}" + (f"\nTags: {tags}" if tags else "")

    def _quotes_reply(self, place: Place, message: Json) -> bool:
        """The agents already know what they have posted in their own thread."""
        answered, in_thread = (
            message.get("referenced_message"),
            message["channel_id"] == place.thread,
        )
        return is_reply(message) and not (in_thread and answered and self._is_ours(answered))

    async def _answered(self, place: Place, renderer: Renderer, message: Json) -> str:
        if not self._quotes_reply(place, message):
            return ""
        if answered := await self._referenced(message):
            return renderer.quote("In reply to this message", answered)
        return renderer.extras.unread("the deleted message that a Reply answers", "Paste its text.")

    async def _linked(self, place: Place, renderer: Renderer, message: Json) -> list[str]:
        """Another channel may be hidden from the people here, so a link into one is not read."""
        quotes, unread = list[str](), renderer.extras.unread
        for count, (url, channel, linked) in enumerate(_links(message), 1):
            what = f"the message at {url}"
            if channel not in (place.thread, place.channel):
                quotes.append(unread(f"{what}, which is in another channel", "Forward it here."))
            elif count > MOST_LINKS:
                quotes.append(unread(what, f"Link to at most {MOST_LINKS} in one message."))
            else:
                try:
                    quotes.append(
                        renderer.quote("Linked message", await self._fetch(channel, linked))
                    )
                except RejectedError as why:
                    quotes.append(unread(f"{what} ({why})", "Paste its text."))
        return quotes

    async def _referenced(self, message: Json) -> Json | None:
        """Discord gives null for one that was deleted, and no field if it has not looked."""
        if "referenced_message" in message:
            return dict(message["referenced_message"] or {}) or None
        reference = message.get("message_reference", {})
        if "message_id" in reference:
            with suppress(MessageDeletedError):
                return await self._fetch(reference["channel_id"], reference["message_id"])
        return None

    async def _fetch(self, channel: str, message: str) -> Json:
        with translated(PERMISSION):
            return dict(await self._client.http.get_message(channel, message))

    def _renderer(self, place: Place) -> Renderer:
        return Renderer(getattr(self._client.get_channel(int(place.channel)), "guild", None))


def _text_and_rest(renderer: Renderer, message: Json) -> tuple[str, str]:
    """A bot types nothing, so all that its message shows is its text."""
    text, rest = renderer.typed(message), renderer.rest(message)
    return (paragraphs(text, rest), "") if is_from_bot(message) else (text, rest)


def _is_post(message: Json) -> bool:
    """Whether it is the first message of a forum's post, which has the post's own id."""
    return bool(message["id"] == message["channel_id"])


def _links(message: Json) -> list[tuple[str, str, str]]:
    """The address, channel and id of each message that a person has pasted a link to."""
    found = [] if is_from_bot(message) else LINK.finditer(message["content"])
    return list(dict.fromkeys((f[0], f["channel"], f["message"]) for f in found if f["message"]))
