"""What comes of a button, a slash command or a message's menu."""

import asyncio
from typing import Any

from adapters.chat.commands import experiments, grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.commands.table import COMMANDS
from adapters.chat.context import FORM_SECONDS, ChatContext
from adapters.chat.delivery.experiment_thread import HALT
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.platform import Form, Interaction
from adapters.chat.render import forms
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.meeting.values import Person, Verdict
from bot.meeting.waits import approval
from bot.meeting.waits.review import must_be_a_critic
from bot.storage import keys
from bot.text import suggest


async def click(context: ChatContext, interaction: Interaction, action_text: str) -> None:
    action = ActionId.parse(action_text)
    async with context.answering(interaction):
        if form := await _form(context, interaction, action):
            return await interaction.show(form)
        await interaction.acknowledge()
        if action.verb == HALT:
            return await experiments.stop_clicked(context, interaction, action.conversation)
        log = await context.log(action.conversation)
        if action.verb == "read":
            return await context.tell(
                interaction.tell,
                await _held_turn(context, interaction.by, log.state, action.number),
            )
        await log.submit(await _command(context, interaction, action, log.state), interaction.id)


async def slash(context: ChatContext, interaction: Interaction, text: str) -> None:
    """`/greenroom TEXT`."""
    if not text.strip():
        return await open_form(context, interaction)
    typed, *rest = context.project.secrets.hide(text).split(maxsplit=1)
    async with context.answering(interaction):
        await interaction.acknowledge()
        if not (verb := COMMANDS.get(grammar.word(typed))):
            raise UserError(f"There is no command '{typed}'. {suggest(typed, COMMANDS)}")
        request = Invocation(
            interaction.id, interaction.place, interaction.by, "".join(rest).strip()
        )
        await context.tell(interaction.tell, await verb.answer(context, request))


async def open_form(
    context: ChatContext,
    interaction: Interaction,
    space: str = "",
    topic: str = "",
    cast: tuple[str, ...] = (),
) -> None:
    project, place = context.project, interaction.place
    async with context.answering(interaction):
        name = project.space(space)[0].name if space else await context.usual_space(place)
        await interaction.show(forms.start_form(project, place, name, topic, cast))


async def fork_from(context: ChatContext, interaction: Interaction, message: str) -> None:
    async with context.answering(interaction):
        async with asyncio.timeout(FORM_SECONDS):
            log = await context.store.log_in(interaction.place)
            turn: Any = log and await context.store.redis.hget(keys.posted(log.id), message)
        if not (log and turn):
            raise UserError("A fork starts from an agent's turn in this thread's latest meeting.")
        action = ActionId("fork", log.id, int(turn))
        await interaction.show(forms.fork_form(context.project, action, log.state.space))


async def verdict(
    context: ChatContext,
    by: Person,
    state: State,
    review: int,
    kind: Verdict,
    note: str = "",
    choice: int = 0,
) -> c.Judge:
    groups = await context.groups(state.place, by, state.space.review.people or ())
    return c.Judge(review, by, kind, note, choice, groups)


async def _form(context: ChatContext, interaction: Interaction, action: ActionId) -> Form | None:
    """For a button that opens one. Someone who could not submit it is told so at once."""
    if action.verb == "revise":
        return forms.revise_form(action)
    if action.verb not in ("edit", "deny", "amend"):
        return None
    async with asyncio.timeout(FORM_SECONDS):
        state = (await context.log(action.conversation)).state
        if action.verb == "edit":
            return forms.task_form(action, state.cards[action.number])
        execution = approval.waiting(state, action.number)
        standing = await context.standing(interaction.by, state, execution.id)
    if action.verb == "deny":
        approval.may_deny(state, execution.id, standing)
        return forms.deny_form(action)
    approval.listing(state, execution, standing)
    return forms.arguments_form(action, execution)


async def _held_turn(context: ChatContext, by: Person, state: State, number: int) -> str:
    must_be_a_critic(
        state, by, await context.groups(state.place, by, state.space.review.people or ())
    )
    if (breach := state.breaches[number]).ruling or breach.event.turn is None:
        raise UserError("This is no longer waiting for an answer.")
    return state.text(breach.event.turn)


async def _command(
    context: ChatContext, interaction: Interaction, action: ActionId, state: State
) -> c.Command:
    by, number = interaction.by, action.number
    match action.verb:
        case "approve":
            return c.Approve(number, await context.standing(by, state, number))
        case "worked" | "failed":
            return c.Confirm(
                number, await context.standing(by, state, number), action.verb == "worked"
            )
        case "again":
            return c.RunAgain(number, await context.standing(by, state, number))
        case "allow" | "refuse":
            groups = await context.groups(state.place, by, state.space.review.people or ())
            return c.RuleOn(number, by, action.verb == "allow", groups)
        case "go":
            return c.StartCard(number, by)
        case "cancel":
            return c.CancelCard(number, by)
        case "accept":
            return await verdict(context, by, state, number, "accept")
        case "leave":
            return await verdict(context, by, state, number, "leave")
        case verb if verb.startswith("choose"):
            return await verdict(context, by, state, number, "accept", choice=int(verb[-1]))
    if not (command := grammar.control(action.verb, by)):
        raise UserError("This button is from another version of Greenroom.")
    return command
