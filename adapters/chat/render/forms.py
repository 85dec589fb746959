"""The forms that start and fork a meeting. A request brings its own."""

import hashlib

from adapters.chat.interactions.action_ids import ActionId
from bot.app.spaces import usable
from bot.errors import UserError
from bot.meeting.values import Place
from bot.meeting.waits.request import Field, Form
from bot.project import Project
from bot.spaces.templates import Space
from bot.spaces.variables import show_value, slots
from bot.text import named
from bot.translation import ENGLISH, Translator

START = str(ActionId("start"))
MOST_IN_A_FIELD = 3000  # characters, in Slack


def start_form(
    project: Project, place: Place, space_name: str, *, topic: str = "", cast: tuple[str, ...] = ()
) -> Form:
    """The form that starts a meeting."""
    spaces = usable(project, place)
    if not spaces:
        raise UserError("No space can be used here. Run 'greenroom check' to see why.")
    space = named(space_name, spaces, lambda space: space.name) or spaces[0]
    names = (space.name, *(other.name for other in spaces if other is not space))
    return Form(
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
                chosen=tuple(space.with_cast(cast).cast) if cast else (),
                several=True,
            ),
            _variables(space, ENGLISH),
        ),
    )


def cast_key(space: str) -> str:
    """The key of the cast field. It differs by space, so chosen roles don't carry over."""
    return "cast-" + hashlib.sha256(space.encode()).hexdigest()[:8]


def fork_form(project: Project, turn: int, space: Space, tr: Translator) -> Form:
    """The form that forks a meeting."""
    fields = [
        Field("hint", tr("Hint"), tr("The next speaker reads it."), required=False),
        _variables(space, tr),
    ]
    if models := tuple(project.config.models):
        hint = tr("For every role.")
        fields.append(Field("model", tr("Model"), hint, required=False, options=models))
    return Form(tr("Fork from turn {turn}", turn=turn), tr("Fork"), tuple(fields))


def _variables(space: Space, tr: Translator) -> Field:
    declared = ", ".join(
        f"{key} ({each.type if slot.role or each.default is None else show_value(each.default)})"
        + (f": {each.description}" if each.description else "")
        for key, slot in slots(space).items()
        for each in [slot.variable]
    )
    hint = tr("One NAME=VALUE a line. This space has: {names}.", names=declared or tr("none"))
    return Field("variables", tr("Variables"), hint, required=False)
