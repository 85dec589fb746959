"""Passes what Discord's gateway sends to the shared handlers."""

import asyncio
import hashlib
import itertools
import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

import discord
import structlog
from discord import app_commands

from adapters.chat.context import ChatContext
from adapters.chat.delivery.duplicates import DuplicateRemover
from adapters.chat.interactions import clicks, mentions, submissions, watched_posts
from adapters.chat.interactions.action_ids import PREFIX
from adapters.chat.platform import IncomingMessage, Platform, PlatformError, Post
from adapters.discord import components, slash
from adapters.discord.api import NOBODY, DiscordApi
from adapters.discord.incoming import incoming_message, is_mention, is_spoken
from adapters.discord.interaction import AnsweredElsewhereError, DiscordInteraction, place_of
from adapters.discord.reading.payloads import Json, is_from_bot
from adapters.discord.transport import ProxyConnector, single_attempts, translated
from bot.app import StorageError
from bot.meeting.values import Place

logger = structlog.get_logger()

# Less than the time for which a handled mention is remembered, so no edit repeats one.
EDITS_HEARD_FOR = timedelta(hours=12)
ACK_SECONDS = 10


class DiscordClient(discord.Client):
    """The gateway client, which receives messages, clicks, forms and slash commands."""

    def __init__(self, context_for: Callable[[Platform], ChatContext]) -> None:
        super().__init__(
            intents=discord.Intents(
                guilds=True, guild_messages=True, dm_messages=True, message_content=True
            ),
            allowed_mentions=NOBODY,
            connector=ProxyConnector(),
            http_trace=single_attempts(),
            max_messages=None,
            guild_ready_timeout=0.5,
        )
        # Messages are read from their JSON, as discord.py drops the parts that it doesn't know.
        self._connection.parsers["MESSAGE_CREATE"] = partial(self.dispatch, "message_created")
        self._connection.parsers["MESSAGE_UPDATE"] = partial(self.dispatch, "message_updated")
        self._has_session = False
        self.api = DiscordApi(self)
        self._context = context_for(self.api)
        self._tree = _Tree(self)
        self._tree.add_command(slash.commands(self._context))
        self._tree.add_command(slash.fork(self._context))

    @property
    def hears_events(self) -> bool:
        """Whether the gateway has taken us on, and answers heartbeats. `is_ready` stays true."""
        if not (self._has_session and self.is_ready() and self.ws.open):
            return False
        beats = self.ws._keep_alive
        silent_for = time.perf_counter() - beats._last_ack if beats else 0
        return not beats or silent_for < (beats.interval or 0) + ACK_SECONDS

    async def on_resumed(self) -> None:
        self._has_session = True

    async def on_disconnect(self) -> None:
        self._has_session = False

    async def close(self) -> None:
        await self._context.background.cancel_all()
        await super().close()

    async def sync_commands(self) -> None:
        """Registers the slash commands if they have changed. Discord allows few syncs a day."""
        wanted = [command.to_dict(self._tree) for command in self._tree.get_commands()]
        digest = hashlib.sha256(json.dumps(wanted, sort_keys=True).encode()).hexdigest()
        # A failure must not cost the connection: Discord resets a token that logs in too often.
        for attempt in itertools.count():
            try:
                with translated():
                    name = f"commands:{self.application_id}"
                    return await self._context.when_changed(name, digest, self._tree.sync)
            except Exception as error:
                logger.warning("Slash commands are not set up yet", why=str(error))
                await asyncio.sleep(2 ** min(attempt, 12))

    async def on_connect(self) -> None:
        self._has_session = True
        await self._settle_servers()

    async def on_guild_join(self, _: discord.Guild) -> None:
        await self._settle_servers()

    async def on_message_created(self, message: Json) -> None:
        if sent := self.api.as_sent(message):
            place = await self._place(message)
            await DuplicateRemover(self._context.app, self.api, place).hear(sent)
        if self._is_watched(message):
            here = await self._place(message)
            incoming = incoming_message(self, self.api, message, here)
            await mentions.hear_with_retries(
                self._context, incoming, partial(self._say, incoming, here)
            )
        else:
            await self._hear(message, only_mention=is_from_bot(message))

    async def on_message_updated(self, message: Json) -> None:
        """A link preview, a pin and a new thread are updates too, but they are no edits."""
        age = discord.utils.utcnow() - discord.utils.snowflake_time(int(message["id"]))
        if message.get("edited_timestamp") and age < EDITS_HEARD_FOR:
            await self._hear(message, only_mention=True)

    async def on_raw_thread_delete(self, deleted: discord.RawThreadDeleteEvent) -> None:
        place = Place("discord", str(deleted.parent_id), str(deleted.thread_id))
        await mentions.thread_deleted(self._context, place)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: Any = interaction.data or {}
        action = data.get("custom_id", "")
        if not action.startswith(f"{PREFIX}:"):
            return
        ours = DiscordInteraction(interaction)
        with suppress(AnsweredElsewhereError):
            if interaction.type is discord.InteractionType.modal_submit:
                await submissions.submit(self._context, ours, action, components.answers(data))
            else:
                await clicks.click(self._context, ours, action)

    async def on_error(self, event: str, /, *_: Any, **__: Any) -> None:
        logger.exception("What Discord sent could not be handled", kind=event)

    async def _settle_servers(self) -> None:
        """Records the servers that are served by default, before a stranger can add another."""
        with suppress(StorageError):
            await self._context.served_workspaces()

    def _is_watched(self, message: Json) -> bool:
        """Whether it is another bot's post in a channel that a route watches."""
        if self.api.is_ours(message) or not (is_from_bot(message) and is_spoken(message)):
            return False
        return watched_posts.is_watched(self._context, Place("discord", message["channel_id"]))

    async def _hear(self, message: Json, *, only_mention: bool) -> None:
        if self.api.is_ours(message) or not is_spoken(message):
            return
        mentioned = is_mention(self, self.api, message)
        if only_mention and not mentioned:
            return
        here = await self._place(message)
        if not (mentioned or here.thread):
            return
        incoming = incoming_message(self, self.api, message, here)
        tell = partial(self._say, incoming, here)
        why = self.api.obstacle(here) if mentioned else None
        if why and incoming.bot_ids:
            logger.warning("A bot's mention started no meeting", why=why)
        elif why and await self._context.membership(incoming.by, here) != "outsider":
            why = (await self._context.translator(here, incoming.words)).stored(why)
            await self._context.when_changed(f"refused:{incoming.id}", why, partial(tell, why))
        else:
            await mentions.hear_with_retries(self._context, incoming, tell)

    async def _place(self, message: Json) -> Place:
        channel, direct = int(message["channel_id"]), "guild_id" not in message
        # A thread that was archived is not in the cache.
        found = None if direct else self.get_channel(channel) or await self.fetch_channel(channel)
        return place_of(found, channel, direct)

    async def _say(self, message: IncomingMessage, place: Place, text: str) -> None:
        """Answers a message in public or, where we can't post, in a direct message."""
        key = f"{message.id}:{text}"
        try:
            await self.api.post(place, Post(text), key)
        except PlatformError as error:
            logger.warning("An answer could not be posted", why=str(error))
            if message.bot_ids:
                return
            with suppress(PlatformError), translated():
                author = discord.Object(message.by.id.removeprefix("discord:"))
                direct = Place("discord", str((await self.create_dm(author)).id), direct=True)
                await self.api.post(direct, Post(text), key)


class _Tree(app_commands.CommandTree[discord.Client]):
    async def on_error(
        self, _: discord.Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        if not isinstance(error.__cause__, AnsweredElsewhereError):
            logger.error("A slash command failed", exc_info=error)
