"""Discord's REST API, as a `Platform`."""

import asyncio
import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import discord

from adapters.chat.markdown import MessageLimits, literal
from adapters.chat.platform import (
    Attachment,
    CannotPostError,
    OwnMessage,
    Persona,
    Post,
    RejectedError,
    ThreadMessage,
    digest,
)
from adapters.discord import cdn, components, forums, servers, transport
from adapters.discord.dialect import displayable
from adapters.discord.permissions import may_read, obstacle
from adapters.discord.reading.history import ThreadHistory
from adapters.discord.reading.payloads import Json, button_ids
from adapters.discord.transport import translated
from adapters.discord.webhooks import Webhooks, avatar, username
from bot.app.access import Origin
from bot.meeting.values import Person, Place
from bot.text import shorten

TIMEOUT_SECONDS = 30
HEARD = "👀"
NOBODY = discord.AllowedMentions.none()


class DiscordApi:
    """The `Platform` for Discord."""

    name = "discord"
    # Of 2,000 characters, the rest is for an agent's name where there is no webhook.
    limits = MessageLimits(chars=1840, blocks=None, tables=False)
    writing_seconds: float = 8  # Discord shows typing for 10

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._webhooks = Webhooks(client)
        self.history = ThreadHistory(client, self.is_ours)

    def obstacle(self, place: Place) -> str | None:
        """Why no meeting can be held here, as a sentence with the cure."""
        channel = self._client.get_channel(int(place.channel))
        if not isinstance(channel, discord.abc.GuildChannel):
            return None
        return obstacle(channel, bool(place.thread))

    def is_ours(self, message: Json) -> bool:
        """Whether the bot or one of its webhooks posted a message."""
        client, author = self._client, int(message["author"]["id"])
        return (
            bool(client.user and author == client.user.id)
            or message.get("application_id") == str(client.application_id)
            or self._webhooks.has(author)
        )

    def workspaces(self) -> list[str]:
        return servers.joined(self._client)

    async def origin(self, place: Place, person: Person, served: Sequence[str]) -> Origin:
        if place.direct:
            return Origin(await servers.has_member(self._client, _ids(served), *_ids([person.id])))
        return Origin(await servers.of_channel(self._client, int(place.channel)) in _ids(served))

    async def show_heard(self, place: Place, message: str) -> None:
        channel = self._client.get_channel(int(place.channel))
        if message == place.thread and not isinstance(channel, discord.ForumChannel):
            place = replace(place, thread="")  # the thread is yet to be opened under it
        may_react = (
            not isinstance(channel, discord.abc.GuildChannel)
            or channel.permissions_for(channel.guild.me).add_reactions
        )
        if may_react:
            with suppress(RejectedError), translated():
                target = self._channel(place).get_partial_message(int(message))
                return await target.add_reaction(HEARD)
        await self._show_typing(place)

    async def show_writing(self, place: Place, status: str) -> None:
        """Typing has no text, and can't be ended: it runs out."""
        if status:
            await self._show_typing(place)

    async def open(self, place: Place, post: Post, key: str) -> tuple[Place, str]:
        if why := self.obstacle(place):
            raise CannotPostError(why)
        if not (forum := self._forum(place)):
            message = await self.post(place, post, key)
            return under(place, message), message
        with translated("Send Messages"):
            thread, _ = await forum.create_thread(
                name=shorten(post.text.replace("**", ""), 100),
                content=_text(post),
                applied_tags=forums.tags_for_post(forum),
                allowed_mentions=NOBODY,
                suppress_embeds=True,
            )
        return under(place, str(thread.id)), str(thread.id)

    def link(self, place: Place, message: str) -> str:
        channel = self._channel(place)
        return f"https://discord.com/channels/{channel.guild_id or '@me'}/{channel.id}/{message}"

    def id_at(self, time: float) -> str:
        return str(discord.utils.time_snowflake(datetime.fromtimestamp(time, UTC)))

    async def groups(self, place: Place, person: Person, among: Sequence[str]) -> tuple[str, ...]:
        guild = self._channel(place).guild
        if not (guild and any(map(guild.get_role, _ids(among)))):
            return ()
        with translated():
            member = await guild.fetch_member(*_ids([person.id]))
        return tuple(entry for role in member.roles if (entry := f"discord:{role.id}") in among)

    async def can_read(self, here: Place, person: Person, channel: Place) -> bool:
        found = self._client.get_channel(int(channel.channel))
        return isinstance(found, discord.abc.GuildChannel) and await may_read(
            found, *_ids([person.id])
        )

    async def prepare(self, place: Place, title: str) -> None:
        if not place.thread or self._client.get_channel(int(place.thread)):
            return
        with translated("Create Public Threads"):
            with suppress(discord.NotFound):
                await self._client.fetch_channel(int(place.thread))
                return
            try:
                await self._client.http.start_thread_with_message(
                    place.channel,
                    place.thread,
                    name=shorten(title, 100),
                    auto_archive_duration=4320,
                )
            except discord.NotFound:
                raise CannotPostError("The message that called it was deleted.") from None
            except discord.HTTPException as error:
                if error.code != transport.HAS_THREAD:
                    raise

    async def post(self, place: Place, post: Post, key: str) -> str:
        if self._forum(place):
            raise RejectedError("a forum takes only posts that open a thread")
        sending = "Send Messages in Threads" if place.thread else "Send Messages"
        with translated("Attach Files" if post.file else sending):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                persona = None if place.direct else post.persona
                message = persona and await self._as_agent(place, post, persona)
                return message or await self._as_bot(place, post, key)

    def marks(self, place: Place, post: Post, key: str) -> frozenset[str]:
        """A webhook's post can carry no key, so it is known by its text, and a card by a button."""
        texts = (_text(post).strip(), self._content(place, post).strip())
        return frozenset(map(digest, [*texts, *(button.action for button in post.buttons)]))

    async def sent(self, place: Place, after: str) -> list[OwnMessage]:
        found = list[OwnMessage]()
        while messages := await self.history.after(place, after or "0"):
            found += filter(None, map(self.as_sent, messages))
            after = messages[-1]["id"]
        return found

    def as_sent(self, message: Json) -> OwnMessage | None:
        """A message with its marks, or None if it can't be ours."""
        if not (message.get("webhook_id") or self.is_ours(message)):
            return None
        marks = map(digest, [message["content"].strip(), *button_ids(message)])
        return OwnMessage(message["id"], frozenset(marks))

    async def edit(self, place: Place, message: str, post: Post) -> None:
        if post.persona and not place.direct and await self._edit_as_agent(place, message, post):
            return
        # A partial message's edit leaves previews off, where a full message's turns them on.
        target = self._channel(place).get_partial_message(int(message))
        view = components.view(post.buttons) if post.buttons else None
        # An edit notifies nobody, but one without the mentions would take them out of inboxes.
        content, mentions = self._content(place, post), self._mentions(place, post)
        with translated():
            async with asyncio.timeout(TIMEOUT_SECONDS):
                try:
                    await target.edit(content=content, view=view, allowed_mentions=mentions)
                except discord.HTTPException as error:
                    if error.code != transport.ARCHIVED:
                        raise
                    await self._client.http.edit_channel(place.thread, archived=False)
                    await target.edit(content=content, view=view, allowed_mentions=mentions)

    async def delete(self, place: Place, message: str) -> None:
        """A webhook deletes its own posts. The bot would need Manage Messages to do it."""
        with translated("Manage Webhooks"):
            if not place.direct and (webhook := await self._webhooks.of(int(place.channel))):
                with suppress(discord.NotFound):
                    return await webhook.delete_message(int(message), thread=_thread(place))
            await self._channel(place).get_partial_message(int(message)).delete()

    async def page(
        self, place: Place, cursor: str | None
    ) -> tuple[list[ThreadMessage], str | None]:
        return await self.history.page(place, cursor)

    async def message(self, place: Place, message: str) -> ThreadMessage:
        return await self.history.message(place, message)

    async def download(self, attachment: Attachment) -> bytes:
        return await cdn.download(attachment.url)

    async def _show_typing(self, place: Place) -> None:
        with translated():
            await self._channel(place).typing()

    async def _as_agent(self, place: Place, post: Post, persona: Persona) -> str | None:
        """Posts through the webhook under the agent's name. None if the bot has to post instead."""
        channel = int(place.channel)
        for _ in range(2):
            if not (webhook := await self._webhooks.of(channel)):
                break
            try:
                message = await webhook.send(
                    _text(post),
                    view=components.view(post.buttons) if post.buttons else discord.utils.MISSING,
                    username=username(persona),
                    avatar_url=avatar(persona),
                    thread=_thread(place),
                    allowed_mentions=NOBODY,
                    suppress_embeds=True,
                    wait=True,
                )
                return str(message.id)
            except discord.HTTPException as error:
                if error.code != transport.UNKNOWN_WEBHOOK:
                    break
                self._webhooks.forget(channel)
        return None

    async def _edit_as_agent(self, place: Place, message: str, post: Post) -> bool:
        """Only a webhook can edit its own posts. False if this one is not its."""
        with translated("Manage Webhooks"), suppress(discord.NotFound):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                if webhook := await self._webhooks.of(int(place.channel)):
                    await webhook.edit_message(
                        int(message),
                        content=_text(post),
                        view=components.view(post.buttons) if post.buttons else None,
                        thread=_thread(place),
                        allowed_mentions=NOBODY,
                    )
                    return True
        return False

    async def _as_bot(self, place: Place, post: Post, key: str) -> str:
        extras: dict[str, Any] = {}
        if post.buttons:
            extras["view"] = components.view(post.buttons)
        if post.file:
            extras["file"] = discord.File(io.BytesIO(post.file.content), post.file.name)
        message = await self._channel(place).send(
            self._content(place, post),
            nonce=hashlib.sha256(key.encode()).hexdigest()[:25],
            allowed_mentions=self._mentions(place, post),
            suppress_embeds=True,
            **extras,
        )
        return str(message.id)

    def _pinged(
        self, place: Place, post: Post
    ) -> tuple[list[discord.Object], list[discord.Object]]:
        """Roles and people, whose ids look alike."""
        guild, ids = self._channel(place).guild, _ids(post.ping)
        roles = [each for each in ids if guild and guild.get_role(each)]
        return [*map(discord.Object, roles)], [discord.Object(e) for e in ids if e not in roles]

    def _mentions(self, place: Place, post: Post) -> discord.AllowedMentions:
        roles, users = self._pinged(place, post)
        return discord.AllowedMentions(
            everyone=False, roles=roles or False, users=users or False, replied_user=False
        )

    def _content(self, place: Place, post: Post) -> str:
        roles, users = self._pinged(place, post)
        pings = [*(f"<@&{role.id}>" for role in roles), *(f"<@{user.id}>" for user in users)]
        signature = f"**{literal(post.persona.name)}**" if post.persona else ""
        return "\n".join(filter(None, [" ".join(pings), signature, _text(post)]))

    def _channel(self, place: Place) -> discord.PartialMessageable:
        """Needs no cache, which archived threads are not in."""
        guild = getattr(self._client.get_channel(int(place.channel)), "guild", None)
        channel = int(place.thread or place.channel)
        return self._client.get_partial_messageable(channel, guild_id=guild and guild.id)

    def _forum(self, place: Place) -> discord.ForumChannel | None:
        channel = None if place.thread else self._client.get_channel(int(place.channel))
        return channel if isinstance(channel, discord.ForumChannel) else None


def under(place: Place, message: str) -> Place:
    """The thread under a message, which has the message's id. Direct messages have no threads."""
    return place if place.direct else replace(place, thread=place.thread or message)


def _thread(place: Place) -> discord.Object:
    return discord.Object(place.thread) if place.thread else discord.utils.MISSING


def _ids(entries: Sequence[str]) -> list[int]:
    return [int(each.removeprefix("discord:")) for each in entries if each.startswith("discord:")]


def _text(post: Post) -> str:
    return post.text if post.raw else displayable(post.text)
