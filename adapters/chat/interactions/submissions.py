"""Handles submitted forms."""

import asyncio
from dataclasses import replace
from functools import partial

from adapters.chat.context import FORM_SECONDS, ChatContext
from adapters.chat.interactions import draft_buttons
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Answers, Interaction, Post
from bot.app import Caller, conversations, meetings, requests, spaces
from bot.app.meetings import Plan, plan, plan_fork
from bot.errors import UserError
from bot.spaces.variables import read_values
from bot.translation import translator_for

NOT_TYPED = ("space", "cast", "model", "variables")  # or not worth giving back after an error
CONVENED, FORKED = "{name} convened **{space}**: {topic}", "{name} forked **{space}**: {topic}"


async def submit(
    context: ChatContext, interaction: Interaction, action_text: str, given: Answers
) -> None:
    """Handles a submission of any of our forms."""
    action, app = ActionId.parse(action_text), context.app
    text = {key: app.project.secrets.hide("".join(values)) for key, values in given.items()}
    typed = (each for key, each in text.items() if each and not key.startswith(NOT_TYPED))
    assignments = [line for line in text.get("variables", "").splitlines() if line.strip()]
    async with context.answering(interaction, " / ".join(typed)):
        if draft_buttons.is_for_draft(action):
            return await draft_buttons.submit(context, interaction, action, text)
        if action.verb == "start":
            caller = await context.admit(interaction)
            if planned := await _plan(context, interaction, given, assignments):
                await interaction.acknowledge()
                await _start_meeting(context, caller, interaction, planned, CONVENED)
            return
        await interaction.acknowledge()
        caller = await context.admit(interaction)
        log = await conversations.load(app, caller, action.conversation)
        if action.verb != "fork":
            code, number = action.verb, action.number
            await requests.respond(
                app, caller, log, code=code, number=number, fields=text, once=interaction.id
            )
            return
        planned = plan_fork(
            await spaces.project_in(app, interaction.place),
            log,
            at=action.number,
            place=replace(interaction.place, thread=""),
            by=interaction.by,
            hint=text["hint"],
            assignments=assignments,
            model=text.get("model") or None,
        )
        await _start_meeting(context, caller, interaction, planned, FORKED)


async def _plan(
    context: ChatContext, interaction: Interaction, given: Answers, lines: list[str]
) -> Plan | None:
    """Plans a meeting from the start form, or shows the error at the field that caused it."""
    project, topic = context.project, "".join(given["topic"])
    cast_key = next((key for key in given if key.startswith("cast")), "cast")
    field = "space"
    try:
        async with asyncio.timeout(FORM_SECONDS):
            space = await spaces.find(context.app, interaction.place, given["space"][0])
        field = cast_key
        cast = space.with_cast(given.get(cast_key, [])).cast
        field = "variables"
        read_values(space.with_cast(cast), lines)
        field = "topic"
        return plan(
            project, space, interaction.place, interaction.by, topic, cast=cast, assignments=lines
        )
    except UserError as error:
        await interaction.reject_form(field, project.secrets.hide_in_error(str(error)))
        return None


async def _start_meeting(
    context: ChatContext, caller: Caller, interaction: Interaction, planned: Plan, heading: str
) -> None:
    """Starts a meeting from a form, in a thread under a new message of ours."""
    started = planned.started
    tr = translator_for(started.topic, started.space)
    by, space = brief(started.by.name, 80), literal(started.space.name)
    root = Post(tr(heading, name=by, space=space, topic=brief(started.topic, 700)))
    open_thread = partial(context.platform.open, started.place, root, interaction.id)
    message = await meetings.start_in_thread(context.app, caller, planned, open_thread)
    link = context.platform.link(started.place, message)
    await context.tell(interaction.tell, tr("[Your meeting]({link}) has begun.", link=link))
