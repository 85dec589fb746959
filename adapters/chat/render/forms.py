"""The forms that people fill in."""

import hashlib
from contextlib import suppress

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.platform import Field, Form
from adapters.chat.render.write_cards import exact_arguments
from bot.errors import UserError
from bot.meeting.state import TaskCard, ToolExecution
from bot.meeting.values import Place
from bot.meeting.waits.task_card import FIELD_CHARACTERS, seat_line
from bot.project import Project
from bot.spaces.templates import Space
from bot.spaces.variables import show_value, slots
from bot.text import named


def usable_spaces(project: Project, place: Place) -> list[Space]:
    spaces = []
    for name in project.library.spaces.names:
        with suppress(UserError):  # `check` reports the broken ones
            spaces.append(project.space(name)[0])
    return [space for space in spaces if place.may_use(space.channels)]


def start_form(
    project: Project, place: Place, space_name: str, topic: str = "", cast: tuple[str, ...] = ()
) -> Form:
    spaces = usable_spaces(project, place)
    if not spaces:
        raise UserError("No space can be used here. Run 'greenroom check' to see why.")
    space = named(space_name, spaces, lambda space: space.name) or spaces[0]
    names = (space.name, *(other.name for other in spaces if other is not space))
    return Form(
        str(ActionId("start")),
        "Start a meeting",
        "Start",
        (
            Field("space", "Space", options=names, chosen=(space.name,), reloads=True),
            Field("topic", "Topic", text=topic),
            Field(
                cast_key(space.name),
                "Who takes part",
                "Leave this empty for everyone.",
                required=False,
                options=tuple(space.cast),
                chosen=tuple(space.seat(cast).cast) if cast else (),
                several=True,
            ),
            _variables(space),
        ),
    )


def cast_key(space: str) -> str:
    """Another for each space, so that the roles chosen for one don't carry over to the next."""
    return "cast-" + hashlib.sha256(space.encode()).hexdigest()[:8]


def revise_form(action: ActionId) -> Form:
    note = Field("note", "What should change?", "The work is done again, with your note.")
    return Form(str(action), "Revise", "Send back", (note,))


def deny_form(action: ActionId) -> Form:
    reason = Field("note", "Reason", "The agent reads it.", required=False)
    return Form(str(action), "Deny this write", "Deny", (reason,))


def arguments_form(action: ActionId, execution: ToolExecution) -> Form:
    if len(arguments := exact_arguments(execution)) > FIELD_CHARACTERS:
        raise UserError(
            "These arguments are too long for a form. Deny the write, and say what to change."
        )
    field = Field("arguments", "Arguments", "As JSON. Saving clears all approvals.", text=arguments)
    return Form(str(action), "Edit this write", "Save", (field,))


def task_form(action: ActionId, card: TaskCard) -> Form:
    instructor, solver = map(seat_line, card.roles)
    fields = (
        Field("task", "Task", text=card.task),
        Field("instructor", "Who instructs", "NAME: BOUNDARY", text=instructor, long=False),
        Field("solver", "Who solves", "NAME: BOUNDARY", text=solver, long=False),
        Field("plan", "Steps", required=False, text=card.plan),
    )
    return Form(str(action), "Edit the task card", "Save", fields)


def fork_form(project: Project, action: ActionId, space: Space) -> Form:
    hint = Field("hint", "Hint", "The next speaker reads it.", required=False)
    models = tuple(project.config.models)
    model = [Field("model", "Model", "For every role.", required=False, options=models)] * bool(
        models
    )
    return Form(
        str(action), f"Fork from turn {action.number}", "Fork", (hint, _variables(space), *model)
    )


def _variables(space: Space) -> Field:
    declared = ", ".join(
        f"{key} ({each.type if slot.role or each.default is None else show_value(each.default)})"
        + f": {each.description}" * bool(each.description)
        for key, slot in slots(space).items()
        for each in [slot.variable]
    )
    hint = f"One NAME=VALUE a line. This space has: {declared or 'none'}."
    return Field("variables", "Variables", hint, required=False)
