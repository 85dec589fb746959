"""An interaction from Discord, as an `Interaction`."""

from collections.abc import Iterator
from contextlib import contextmanager

import discord

from adapters.chat.markdown import literal
from adapters.discord import components, transport
from adapters.discord.api import NOBODY
from adapters.discord.dialect import displayable
from bot.meeting.values import Person, Place
from bot.meeting.waits.request import Form


class AnsweredElsewhereError(Exception):
    """Another process answered this interaction first, and so handles it."""


def place_of(channel: object, channel_id: int, direct: bool) -> Place:
    """The place for a Discord channel or thread."""
    if isinstance(channel, discord.Thread):
        return Place(
            "discord", str(channel.parent_id), str(channel_id), private=channel.is_private()
        )
    return Place("discord", str(channel_id), direct=direct)


def person(user: discord.User | discord.Member) -> Person:
    """The person for a Discord user."""
    return Person(f"discord:{user.id}", user.display_name)


class DiscordInteraction:
    """The `Interaction` for Discord."""

    def __init__(self, interaction: discord.Interaction) -> None:
        self.id = str(interaction.id)
        direct = interaction.guild_id is None
        self.place = place_of(interaction.channel, interaction.channel_id or 0, direct)
        self.by = person(interaction.user)
        self._interaction = interaction

    async def acknowledge(self) -> None:
        """With no card behind it, Discord shows "thinking…" until the person is told something."""
        thinking = self._interaction.message is None
        with _first_answer():
            await self._interaction.response.defer(ephemeral=True, thinking=thinking)

    async def tell(self, text: str) -> None:
        response = self._interaction.response
        send = self._interaction.followup.send if response.is_done() else response.send_message
        with _first_answer():
            await send(
                displayable(text), ephemeral=True, allowed_mentions=NOBODY, suppress_embeds=True
            )

    async def show(self, action: str, form: Form) -> None:
        with _first_answer():
            await self._interaction.response.send_modal(components.modal(action, form))

    async def reject_form(self, field: str, text: str) -> None:
        """Discord has closed the form by now, so the person gets their text back."""
        given = components.answers(self._interaction.data)
        typed = " / ".join(given.get("topic", []) + given.get("variables", []))
        await self.tell(literal(text[:800]))
        for start in range(0, len(typed), 800):
            label = "" if start else "You wrote: "
            await self.tell(label + literal(typed[start : start + 800]))


@contextmanager
def _first_answer() -> Iterator[None]:
    with transport.translated():
        try:
            yield
        except discord.HTTPException as error:
            if error.code in (transport.ALREADY_ANSWERED, transport.UNKNOWN_INTERACTION):
                raise AnsweredElsewhereError from None
            raise
