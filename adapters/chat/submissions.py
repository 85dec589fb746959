"""What comes of a form that was filled in."""

import json
from dataclasses import replace

from adapters.chat import admin
from adapters.chat.actions import Action
from adapters.chat.clicks import verdict
from adapters.chat.desk import Desk
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Answers, Exchange, Post
from bot.errors import Mistake
from bot.meeting import commands as c
from bot.meeting.rules.enforcing import guarded_variables
from bot.runtime.starting import Plan, plan, plan_fork
from bot.spaces.variables import read_values
from bot.tools.tool import exact

TYPED = ("topic", "note", "task", "plan", "hint", "arguments")


async def submit(desk: Desk, exchange: Exchange, action_text: str, given: Answers) -> None:
    action, by, hide = Action.parse(action_text), exchange.by, desk.project.secrets.hide
    text = {key: hide("".join(values)) for key, values in given.items()}
    assignments = [line for line in text.get("variables", "").splitlines() if line.strip()]
    async with desk.answering(exchange, " / ".join(filter(None, map(text.get, TYPED)))):
        if action.verb == "start":
            if planned := await _plan(desk, exchange, given, assignments):
                await exchange.acknowledge()
                await _convene(desk, exchange, planned, "convened")
            return
        await exchange.acknowledge()
        log = await desk.log(action.conversation)
        match action.verb:
            case "revise":
                note = text["note"]
                await log.submit(
                    await verdict(desk, by, log.state, action.number, "revise", note), exchange.id
                )
            case "deny":
                standing = await desk.standing(by, log.state, action.number)
                await log.submit(c.Deny(action.number, standing, text["note"]), exchange.id)
            case "amend":
                schema = json.loads(log.state.uses[action.number].call.schema)
                standing = await desk.standing(by, log.state, action.number)
                await log.submit(
                    c.EditWrite(action.number, standing, exact(text["arguments"], schema)),
                    exchange.id,
                )
            case "edit":
                cast = text["instructor"], text["solver"]
                await log.submit(
                    c.EditCard(action.number, by, text["task"], text["plan"], cast), exchange.id
                )
            case "fork":
                channel, model = replace(exchange.place, thread=""), text.get("model") or None
                planned = plan_fork(
                    desk.project, log, action.number, channel, by, text["hint"], assignments, model
                )
                await _convene(desk, exchange, planned, "forked")


async def _plan(desk: Desk, exchange: Exchange, given: Answers, lines: list[str]) -> Plan | None:
    """Each mistake is shown at the field that it is in."""
    project, topic = desk.project, "".join(given["topic"])
    cast_key = next((key for key in given if key.startswith("cast")), "cast")
    field = "space"
    try:
        space, _ = project.space(given["space"][0])
        field = cast_key
        cast = space.seat(given.get(cast_key, [])).cast
        field = "variables"
        read_values(space.seat(cast), lines)
        field = "topic"
        return plan(project, space, exchange.place, exchange.by, topic, cast, lines)
    except Mistake as mistake:
        await exchange.object_to(field, project.secrets.hide_in_error(str(mistake)))
        return None


async def _convene(desk: Desk, exchange: Exchange, planned: Plan, did: str) -> None:
    """A form has no message of its own, so the thread opens under one of ours."""
    started = planned.started
    guarded = sorted(guarded_variables(started.space) & set(started.own))
    if guarded and not await admin.is_admin(desk, started.place, started.by):
        raise Mistake(
            f"Only admins may give a meeting its own '{guarded[0]}', as the form and a fork do, "
            "since a rule on tools depends on it."
        )
    earlier = await desk.store.log_in(started.place)
    if earlier and not earlier.state.ending:
        raise Mistake("A meeting is under way here. Stop it, or start this one elsewhere.")
    by, space = brief(started.by.name, 80), literal(started.space.name)
    root = Post(f"{by} {did} **{space}**: {brief(started.topic, 700)}")
    place, message = await desk.platform.open(started.place, root, exchange.id)
    if not await planned.moved_to(place).open(desk.store, message, earlier):
        raise Mistake("Another meeting has just started here.")
    await desk.tell(
        exchange.tell, f"[Your meeting]({desk.platform.link(started.place, message)}) has begun."
    )
