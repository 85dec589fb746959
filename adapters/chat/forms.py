"""The forms that people fill in."""

import hashlib
from contextlib import suppress

from adapters.chat.actions import Action
from adapters.chat.platform import Field, Form
from bot.errors import Mistake
from bot.meeting.values import Place
from bot.project import Project
from bot.runtime.starting import is_allowed
from bot.spaces.templates import Space
from bot.spaces.variables import show_value
from bot.text import named


def usable_spaces(project: Project, place: Place) -> list[Space]:
    spaces = []
    for name in project.library.spaces.names:
        with suppress(Mistake):  # `check` reports the broken ones
            spaces.append(project.space(name)[0])
    return [space for space in spaces if is_allowed(space, place)]


def start_form(
    project: Project, place: Place, space_name: str, topic: str = "", cast: tuple[str, ...] = ()
) -> Form:
    spaces = usable_spaces(project, place)
    if not spaces:
        raise Mistake("No space can be used here. Run 'greenroom check' to see why.")
    space = named(space_name, spaces, lambda space: space.name) or spaces[0]
    names = (space.name, *(other.name for other in spaces if other is not space))
    variables = ", ".join(
        f"{name} ({each.type if each.default is None else show_value(each.default)})"
        for name, each in space.shared_variables.items()
    )
    return Form(
        str(Action("start")),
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
            Field(
                "variables",
                "Variables",
                f"One NAME=VALUE a line. This space has: {variables or 'none'}.",
                required=False,
            ),
        ),
    )


def cast_key(space: str) -> str:
    """Another for each space, so that the roles chosen for one don't carry over to the next."""
    return "cast-" + hashlib.sha256(space.encode()).hexdigest()[:8]


def revise_form(action: Action) -> Form:
    note = Field("note", "What should change?", "The agents try this round again.")
    return Form(str(action), "Revise this round", "Send back", (note,))
