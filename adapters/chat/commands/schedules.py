"""`/greenroom schedule`: the meetings that a channel starts by itself."""

from adapters.chat.commands import grammar, schedule_grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief, code_block, literal
from bot.app import schedules, spaces
from bot.app.permissions import require_admin
from bot.app.schedules import ScheduleSummary
from bot.errors import UserError
from bot.text import normalize

EXAMPLES = code_block("""\
/greenroom schedule weekdays 9:00 Europe/Berlin name=standup What matters today?
/greenroom schedule `0 9 1 * *` tz=Asia/Tokyo rounds=2 debate: Raise our prices?
/greenroom schedule on spend when=`vars.spend > 100` Where can we save?
/greenroom schedule now until=`vars.agreed` set=budget=500 Agree on a price
/greenroom schedule list
/greenroom schedule pause standup   (or resume, or remove)""")


async def answer(context: ChatContext, request: Invocation) -> str:
    """Adds, lists, pauses, resumes or removes the channel's schedules."""
    verb, *rest = request.text.split(maxsplit=1) or ["list"]
    verb, text = grammar.word(verb), "".join(rest)
    if verb == "help":
        return f"Give when it starts, any options, and then the topic:\n{EXAMPLES}"
    if verb == "list":
        return await _list(context, request) or f"This channel has no schedules. Try:\n{EXAMPLES}"
    await require_admin(context.project, request.caller)
    if verb in ("pause", "resume", "remove", "delete"):
        return await _change(context, request, verb, grammar.word(text).strip("\"'“”‘’"))
    try:
        return await _add(context, request, text if verb == "add" else request.text)
    except UserError as error:
        return f"{context.explained(error)}\nFor example:\n{EXAMPLES}"


async def _add(context: ChatContext, request: Invocation, text: str) -> str:
    app, place = context.app, request.caller.place
    project = await spaces.project_in(app, place)
    parsed = schedule_grammar.parse(text)
    space, topic = grammar.space_and_topic(parsed.rest, project.spaces)
    if not topic:
        raise UserError("The topic is missing. End with what the meeting should be about.")
    space = space or await spaces.default(app, place)
    fields, lines = parsed.fields | {"topic": schedule_grammar.unquoted(topic)}, parsed.assignments
    entry = schedules.entry_for(project, place, space, assignments=lines, fields=fields)
    summary = await schedules.add(app, request.caller, entry, name=parsed.name, once=request.id)
    return f"Scheduled. It counts against your caps.\n{_item(summary)}"


async def _change(context: ChatContext, request: Invocation, verb: str, name: str) -> str:
    if not name:
        raise UserError(
            f"Say which, as in '{verb} standup'. '/greenroom schedule' lists the names."
        )
    changes = {"pause": schedules.pause, "resume": schedules.resume}
    await changes.get(verb, schedules.remove)(context.app, request.caller, name)
    if verb not in changes:
        return f"Removed **{literal(name)}**. A meeting that it has started goes on."
    return f"{verb.capitalize()}d.\n{await _list(context, request, name)}"


async def _list(context: ChatContext, request: Invocation, name: str | None = None) -> str:
    here = await schedules.listed(context.app, request.caller.place)
    return "\n".join(_item(each) for each in here if name in (None, normalize(each.schedule.name)))


def _item(row: ScheduleSummary) -> str:
    name, entry = row.schedule.name, row.schedule.entry
    return (
        f"- **{literal(name)}** · {literal(entry.space)}: {brief(entry.topic, 100)}\n"
        f"  {brief(row.terms, 400)} · from {brief(row.maker, 80)}\n"
        f"  Next: {brief(row.next, 100)} · Last: {brief(row.last, 400)}"
    )
