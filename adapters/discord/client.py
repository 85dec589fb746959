"""Passes what Discord's gateway sends to the shared handlers."""

import asyncio
import hashlib
import itertools
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import discord
import structlog
from discord import app_commands

from adapters.chat.context import ChatContext
from adapters.chat.delivery.duplicates import DuplicateRemover
from adapters.chat.interactions import clicks, mentions, submissions
from adapters.chat.interactions.action_ids import PREFIX
from adapters.chat.platform import IncomingMessage, Platform, PlatformError, Post
from adapters.discord import components, slash
from adapters.discord.api import NOBODY, DiscordApi, under
from adapters.discord.interaction import (
    AnsweredElsewhereError,
    DiscordInteraction,
    person,
    place_of,
)
from adapters.discord.messages import plain
from adapters.discord.transport import single_attempts, translated
from bot.meeting.values import Place

logger = structlog.get_logger()

FROM_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)


class DiscordClient(discord.Client):
    """The gateway client, which receives messages, clicks, forms and slash commands."""

    def __init__(self, context_for: Callable[[Platform], ChatContext]) -> None:
        super().__init__(
            intents=discord.Intents(
                guilds=True, guild_messages=True, dm_messages=True, message_content=True
            ),
            allowed_mentions=NOBODY,
            http_trace=single_attempts(),
            max_messages=None,
            guild_ready_timeout=0.5,
        )
        self.api = DiscordApi(self)
        self._context = context_for(self.api)
        self._tree = _Tree(self)
        self._tree.add_command(slash.commands(self._context))
        self._tree.add_command(slash.fork(self._context))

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

    async def on_message(self, message: discord.Message) -> None:
        if sent := self.api.as_sent(message):
            place = await self._place(message)
            return await DuplicateRemover(self._context.app, self.api, place).hear(sent)
        if message.author.bot or message.type not in FROM_PEOPLE:
            return None
        text, times = self._mention(message).subn("", message.content)
        mentioned = bool(times) or not message.guild
        here = await self._place(message)
        if not (mentioned or here.thread):
            return None
        if mentioned and (missing := self.api.lacking(here)):
            return await self._say(message, here, missing)
        incoming = IncomingMessage(
            str(message.id),
            under(here, str(message.id)),
            person(message.author),
            plain(message, text),
            mentioned,
            in_thread=bool(here.thread) and here.thread != str(message.id),
            has_files=bool(message.attachments),
        )
        await mentions.hear_with_retries(self._context, incoming, partial(self._say, message, here))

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

    async def _place(self, message: discord.Message) -> Place:
        channel: object = message.channel
        if message.guild and isinstance(channel, discord.PartialMessageable):
            channel = await self.fetch_channel(channel.id)  # a thread that was archived
        return place_of(channel, message.channel.id, direct=not message.guild)

    def _mention(self, message: discord.Message) -> re.Pattern[str]:
        """A pattern for a mention of us, or of our role, which Discord often suggests instead."""
        assert self.user
        role = message.guild and message.guild.self_role
        ids = f"!?{self.user.id}|&{role.id}" if role else f"!?{self.user.id}"
        return re.compile(rf"<@(?:{ids})>[,:，：]?")

    async def _say(self, message: discord.Message, place: Place, text: str) -> None:
        """Answers a message in public or, where we can't post, in a direct message."""
        key = f"{message.id}:{text}"
        try:
            await self.api.post(place, Post(text), key)
        except PlatformError as error:
            logger.warning("An answer could not be posted", why=str(error))
            with suppress(PlatformError), translated():
                direct = Place("discord", str((await message.author.create_dm()).id), direct=True)
                await self.api.post(direct, Post(text), key)


class _Tree(app_commands.CommandTree[discord.Client]):
    async def on_error(
        self, _: discord.Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        if not isinstance(error.__cause__, AnsweredElsewhereError):
            logger.error("A slash command failed", exc_info=error)
