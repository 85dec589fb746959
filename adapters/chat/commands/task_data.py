"""`/greenroom set`, `vars` and `memory`: what a channel's task keeps between its meetings."""

from adapters.chat.commands import grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief, literal
from bot.app import Log, spaces, task_data
from bot.app.task_data import Task
from bot.errors import UserError
from bot.meeting.mention_intent import addressed
from bot.meeting.messages import variable_line
from bot.spaces.variables import show_value, slots
from bot.text import counted, utc


async def set_values(context: ChatContext, request: Invocation) -> str:
    """Sets variables of the channel's task."""
    task, text = await _task(context, request)
    changes = await task_data.assign(context.app, request.caller, task, _lines(text))
    return "\n".join(brief(variable_line(change), 400) for change in changes)


async def set_in_meeting(context: ChatContext, request: Invocation, log: Log) -> None:
    """Sets variables from within a meeting's thread."""
    lines = _lines(request.text)
    await task_data.assign_in(context.app, request.caller, log, lines, once=request.id)


async def list_values(context: ChatContext, request: Invocation) -> str:
    """Lists the task's variables and who set them, with private values hidden."""
    task, _ = await _task(context, request, only_a_space=True)
    changes, lines = await task_data.in_force(context.app, task), []
    for key, slot in slots(task.space).items():
        change = changes.get(key)
        value = change.value if change else slot.variable.default
        shown = "private" if slot.role else "not set" if value is None else show_value(value)
        origin = f" · set by {brief(change.by.name, 80)}, {utc(change.time)}" if change else ""
        lines.append(f"- **{literal(key)}** ({slot.variable.type}): {brief(shown, 300)}{origin}")
    heading = f"**{literal(task.space.name)}** in this channel"
    return "\n".join([heading, *(lines or ["It has no variables."])])


async def notes(context: ChatContext, request: Invocation) -> str:
    """Lists or erases the notes of the task's agents."""
    task, text = await _task(context, request)
    match grammar.word(text).split():
        case ["erase", which]:
            erased = await task_data.erase_notes(context.app, request.caller, task, which)
            return f"Erased {counted(erased, 'note')}."
        case [] | ["list"]:
            kept = await task_data.notes(context.app, task)
            lines = [f"- `{n.id}` {literal(n.role)}: {brief(n.text, 600)}" for n in kept]
            space = literal(task.space.name)
            return "\n".join(lines) or f"The agents of {space} remember nothing here."
    raise UserError(
        "Write 'memory [SPACE]', or 'memory [SPACE:] erase ID', with 'all' for every note."
    )


async def _task(
    context: ChatContext, request: Invocation, only_a_space: bool = False
) -> tuple[Task, str]:
    """The task of the space that the text begins with, or else the channel's; and the rest."""
    place = request.caller.place
    known = (await spaces.project_in(context.app, place)).spaces
    name, text = addressed(request.text)
    if not known.has(name):
        is_a_space = only_a_space or known.has(request.text)
        name, text = (request.text, "") if is_a_space else ("", request.text)
    space = known.get(name or await spaces.default(context.app, place))
    return task_data.task_for(space, place), text


def _lines(text: str) -> list[str]:
    if lines := [line.strip().strip("`") for line in text.splitlines() if line.strip()]:
        return lines
    raise UserError("Write 'set NAME=VALUE'. '/greenroom vars' lists the names.")
