"""Handles a click on a button."""

import asyncio

from adapters.chat.commands import control_words
from adapters.chat.context import FORM_SECONDS, ChatContext
from adapters.chat.delivery.experiment_thread import HALT
from adapters.chat.interactions import draft_buttons
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.platform import Interaction
from adapters.chat.render import forms
from adapters.chat.render.language import translator_of
from bot.app import conversations, experiments, meetings, requests
from bot.errors import UserError
from bot.meeting.waits import has_form, request_with
from bot.meeting.waits.request import Form


async def click(context: ChatContext, interaction: Interaction, action_text: str) -> None:
    """Handles a click on any of our buttons."""
    action, app = ActionId.parse(action_text), context.app
    async with context.answering(interaction):
        if draft_buttons.is_for_draft(action):
            return await draft_buttons.click(context, interaction, action)
        if has_form(action.verb):
            return await interaction.show(action_text, await _form(context, interaction, action))
        await interaction.acknowledge()
        caller = await context.admit(interaction)
        if action.verb == HALT:
            record = await experiments.find(app, caller.place, action.conversation)
            return await experiments.stop(app, caller, record)
        log = await conversations.load(app, caller, action.conversation)
        if order := control_words.ORDERS.get(action.verb):
            return await meetings.send(app, log, order(caller.person), interaction.id)
        request = request_with(action.verb, log.state, action.number)
        if any(each.reveals for each in request.choices() if each.code == action.verb):
            choice = await requests.look_at(app, caller, request, action.verb)
            return await context.tell(interaction.tell, choice.reveals)
        await requests.respond(
            app, caller, log, code=action.verb, number=action.number, once=interaction.id
        )


async def _form(context: ChatContext, interaction: Interaction, action: ActionId) -> Form:
    """The form behind a button. Raises at once if this person may not submit it."""
    async with asyncio.timeout(FORM_SECONDS):
        app, caller = context.app, await context.admit(interaction)
        log = await conversations.load(app, caller, action.conversation)
        request = request_with(action.verb, log.state, action.number)
        await requests.look_at(app, caller, request, action.verb)
    choices = request.choices(translator_of(log.state))
    form = next(choice.form for choice in choices if choice.code == action.verb)
    assert form
    for field in form.fields:
        if len(field.text) > forms.MOST_IN_A_FIELD:
            raise UserError(
                f"'{field.label}' is too long for a form, so it can't be edited here. "
                "Choose another button, and say what to change."
            )
    return form
