"""Hands what Discord's gateway sends to the desk."""

import asyncio
import hashlib
import itertools
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import discord
import structlog
from discord import app_commands

from adapters.chat import clicks, mentions, submissions
from adapters.chat.actions import PREFIX
from adapters.chat.copies import Copies
from adapters.chat.desk import Desk
from adapters.chat.platform import Heard, Platform, Post, Trouble
from adapters.discord import components, slash
from adapters.discord.api import NOBODY, DiscordApi, under
from adapters.discord.exchange import AnsweredElsewhere, DiscordExchange, person, place_of
from adapters.discord.messages import plain
from adapters.discord.transport import single_attempts, translated
from bot.meeting.values import Place

logger = structlog.get_logger()

FROM_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)


class Client(discord.Client):
    def __init__(self, desk_for: Callable[[Platform], Desk]) -> None:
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
        self._desk = desk_for(self.api)
        self._tree = _Tree(self)
        self._tree.add_command(slash.commands(self._desk))
        self._tree.add_command(slash.fork(self._desk))

    async def close(self) -> None:
        await self._desk.chores.cut_short()
        await super().close()

    async def sync_commands(self) -> None:
        """Only when they changed: Discord allows few syncs a day."""
        wanted = [command.to_dict(self._tree) for command in self._tree.get_commands()]
        digest = hashlib.sha256(json.dumps(wanted, sort_keys=True).encode()).hexdigest()
        # A failure must not cost the connection: Discord resets a token that logs in too often.
        for attempt in itertools.count():
            try:
                with translated():
                    name = f"commands:{self.application_id}"
                    return await self._desk.when_changed(name, digest, self._tree.sync)
            except Exception as error:
                logger.warning("Slash commands are not set up yet", why=str(error))
                await asyncio.sleep(2 ** min(attempt, 12))

    async def on_message(self, message: discord.Message) -> None:
        if sent := self.api.as_sent(message):
            return await Copies(self._desk.store, self.api, await self._place(message)).hear(sent)
        if message.author.bot or message.type not in FROM_PEOPLE:
            return None
        text, times = self._mention(message).subn("", message.content)
        mentioned = bool(times) or not message.guild
        here = await self._place(message)
        if not (mentioned or here.thread):
            return None
        if mentioned and (missing := self.api.lacking(here)):
            return await self._say(message, here, missing)
        heard = Heard(
            str(message.id),
            under(here, str(message.id)),
            person(message.author),
            plain(message, text),
            mentioned,
            in_thread=bool(here.thread) and here.thread != str(message.id),
            has_files=bool(message.attachments),
        )
        await mentions.hear_patiently(
            self._desk, heard, lambda text: self._say(message, here, text)
        )

    async def on_raw_thread_delete(self, deleted: discord.RawThreadDeleteEvent) -> None:
        place = Place("discord", str(deleted.parent_id), str(deleted.thread_id))
        await mentions.thread_deleted(self._desk, place)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: Any = interaction.data or {}
        action = data.get("custom_id", "")
        if not action.startswith(f"{PREFIX}:"):
            return
        exchange = DiscordExchange(interaction)
        with suppress(AnsweredElsewhere):
            if interaction.type is discord.InteractionType.modal_submit:
                await submissions.submit(self._desk, exchange, action, components.answers(data))
            else:
                await clicks.click(self._desk, exchange, action)

    async def on_error(self, event: str, /, *_: Any, **__: Any) -> None:
        logger.exception("What Discord sent could not be handled", kind=event)

    async def _place(self, message: discord.Message) -> Place:
        channel: object = message.channel
        if message.guild and isinstance(channel, discord.PartialMessageable):
            channel = await self.fetch_channel(channel.id)  # a thread that was archived
        return place_of(channel, message.channel.id, direct=not message.guild)

    def _mention(self, message: discord.Message) -> re.Pattern[str]:
        """People who type our name are often offered the role that Discord made for us."""
        assert self.user
        role = message.guild and message.guild.self_role
        ids = f"!?{self.user.id}|&{role.id}" if role else f"!?{self.user.id}"
        return re.compile(rf"<@(?:{ids})>[,:，：]?")

    async def _say(self, message: discord.Message, place: Place, text: str) -> None:
        """Discord has no private answer to a message. Where we can't post, it goes directly."""
        key = f"{message.id}:{text}"
        try:
            await self.api.post(place, Post(text), key)
        except Trouble as trouble:
            logger.warning("An answer could not be posted", why=str(trouble))
            with suppress(Trouble), translated():
                direct = Place("discord", str((await message.author.create_dm()).id), direct=True)
                await self.api.post(direct, Post(text), key)


class _Tree(app_commands.CommandTree[discord.Client]):
    async def on_error(
        self, _: discord.Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        if not isinstance(error.__cause__, AnsweredElsewhere):
            logger.error("A slash command failed", exc_info=error)
