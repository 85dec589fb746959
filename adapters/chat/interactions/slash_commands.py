"""Handles `/greenroom`, and the command in a message's menu."""

import asyncio

from adapters.chat.commands import grammar
from adapters.chat.commands.all_commands import COMMANDS
from adapters.chat.commands.command import Invocation
from adapters.chat.context import FORM_SECONDS, ChatContext
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.platform import Interaction
from adapters.chat.render import forms
from adapters.chat.render.language import translator_of
from bot.app import threads
from bot.errors import UserError
from bot.text import suggest


async def slash(context: ChatContext, interaction: Interaction, text: str) -> None:
    """Handles `/greenroom TEXT`."""
    if not text.strip():
        return await open_form(context, interaction)
    typed, *rest = context.project.secrets.hide(text).split(maxsplit=1)
    async with context.answering(interaction):
        await interaction.acknowledge()
        caller = await context.admit(interaction)
        if not (verb := COMMANDS.get(grammar.word(typed))):
            raise UserError(f"There is no command '{typed}'. {suggest(typed, COMMANDS)}")
        request = Invocation(interaction.id, caller, "".join(rest).strip())
        await context.tell(interaction.tell, await verb.answer(context, request))


async def open_form(
    context: ChatContext,
    interaction: Interaction,
    *,
    space: str = "",
    topic: str = "",
    cast: tuple[str, ...] = (),
) -> None:
    """Opens the form that starts a meeting, with these fields filled in."""
    place = interaction.place
    async with context.answering(interaction):
        async with asyncio.timeout(FORM_SECONDS):
            await context.admit(interaction)
        project, usual = await asyncio.gather(
            context.project_for_form(place), context.usual_space(place)
        )
        name = project.spaces.get(space).name if space else usual
        form = forms.start_form(project, place, name, topic=topic, cast=cast)
        await interaction.show(forms.START, form)


async def fork_from(context: ChatContext, interaction: Interaction, message: str) -> None:
    """Opens the form that forks a meeting from the turn in a message."""
    async with context.answering(interaction):
        async with asyncio.timeout(FORM_SECONDS):
            await context.admit(interaction)
            log = await threads.log_in(context.app, interaction.place)
            turn = (await context.app.delivery.turns(log.id)).get(message) if log else None
        if not (log and turn):
            raise UserError("A fork starts from an agent's turn in this thread's latest meeting.")
        form = forms.fork_form(context.project, turn, log.state.space, translator_of(log.state))
        await interaction.show(str(ActionId("fork", log.id, turn)), form)
