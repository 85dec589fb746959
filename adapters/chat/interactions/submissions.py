"""What comes of a form that was filled in."""

import json
from dataclasses import replace

from adapters.chat.commands import freeze
from adapters.chat.context import ChatContext
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.interactions.clicks import verdict
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Answers, Interaction, Post
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.rules.enforcing import guarded_variables
from bot.meeting_setup import Plan, plan, plan_fork
from bot.spaces.variables import read_values
from bot.tools.tool import exact

TYPED = ("topic", "note", "task", "plan", "hint", "arguments")


async def submit(
    context: ChatContext, interaction: Interaction, action_text: str, given: Answers
) -> None:
    action, by, hide = ActionId.parse(action_text), interaction.by, context.project.secrets.hide
    text = {key: hide("".join(values)) for key, values in given.items()}
    assignments = [line for line in text.get("variables", "").splitlines() if line.strip()]
    async with context.answering(interaction, " / ".join(filter(None, map(text.get, TYPED)))):
        if action.verb == "start":
            if planned := await _plan(context, interaction, given, assignments):
                await interaction.acknowledge()
                await _convene(context, interaction, planned, "convened")
            return
        await interaction.acknowledge()
        log = await context.log(action.conversation)
        match action.verb:
            case "revise":
                note = text["note"]
                await log.submit(
                    await verdict(context, by, log.state, action.number, "revise", note),
                    interaction.id,
                )
            case "deny":
                standing = await context.standing(by, log.state, action.number)
                await log.submit(c.Deny(action.number, standing, text["note"]), interaction.id)
            case "amend":
                schema = json.loads(log.state.uses[action.number].call.schema)
                standing = await context.standing(by, log.state, action.number)
                await log.submit(
                    c.EditWrite(action.number, standing, exact(text["arguments"], schema)),
                    interaction.id,
                )
            case "edit":
                cast = text["instructor"], text["solver"]
                await log.submit(
                    c.EditCard(action.number, by, text["task"], text["plan"], cast), interaction.id
                )
            case "fork":
                channel, model = replace(interaction.place, thread=""), text.get("model") or None
                planned = plan_fork(
                    context.project,
                    log,
                    action.number,
                    channel,
                    by,
                    text["hint"],
                    assignments,
                    model,
                )
                await _convene(context, interaction, planned, "forked")


async def _plan(
    context: ChatContext, interaction: Interaction, given: Answers, lines: list[str]
) -> Plan | None:
    """Each mistake is shown at the field that it is in."""
    project, topic = context.project, "".join(given["topic"])
    cast_key = next((key for key in given if key.startswith("cast")), "cast")
    field = "space"
    try:
        space, _ = project.space(given["space"][0])
        field = cast_key
        cast = space.seat(given.get(cast_key, [])).cast
        field = "variables"
        read_values(space.seat(cast), lines)
        field = "topic"
        return plan(project, space, interaction.place, interaction.by, topic, cast, lines)
    except UserError as error:
        await interaction.object_to(field, project.secrets.hide_in_error(str(error)))
        return None


async def _convene(context: ChatContext, interaction: Interaction, planned: Plan, did: str) -> None:
    """A form has no message of its own, so the thread opens under one of ours."""
    started = planned.started
    guarded = sorted(guarded_variables(started.space) & set(started.own))
    if guarded and not await freeze.is_admin(context, started.place, started.by):
        raise UserError(
            f"Only admins may give a meeting its own '{guarded[0]}', as the form and a fork do, "
            "since a rule on tools depends on it."
        )
    earlier = await context.store.log_in(started.place)
    if earlier and not earlier.state.ending:
        raise UserError("A meeting is under way here. Stop it, or start this one elsewhere.")
    by, space = brief(started.by.name, 80), literal(started.space.name)
    root = Post(f"{by} {did} **{space}**: {brief(started.topic, 700)}")
    place, message = await context.platform.open(started.place, root, interaction.id)
    if not await planned.moved_to(place).open(context.store, message, earlier):
        raise UserError("Another meeting has just started here.")
    await context.tell(
        interaction.tell,
        f"[Your meeting]({context.platform.link(started.place, message)}) has begun.",
    )
