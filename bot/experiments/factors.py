"""What an experiment varies, and the space and variables that each combination gives."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, TypeAdapter, ValidationError

from bot.base_models import Frozen
from bot.errors import UserError
from bot.experiments.levels import levels, sample
from bot.meeting.modes import MODES
from bot.meeting_setup import with_length
from bot.spaces.field_types import Count
from bot.spaces.templates import ModeName, Space
from bot.spaces.variables import Variable, show_value, slots
from bot.text import named, suggest

Kind = Literal["shared", "private", "model", "temperature", "mode", "rounds", "cast"]

SETTINGS: dict[Kind, tuple[Any, str]] = {
    "model": (Annotated[str, Field(min_length=1)], "a model's name"),
    "temperature": (Annotated[float, Field(ge=0, le=2)], "a number from 0 to 2"),
    "mode": (ModeName, f"one of {', '.join(MODES)}"),
    "rounds": (Annotated[Count, Field(le=1000)], "a whole number from 1 to 1,000"),
    "cast": (str, "roles joined by +"),
}
OF_A_ROLE: tuple[Kind, ...] = ("model", "temperature")
OF_ROLE_PLAY = ("specify_task", "plan_task", "propose_cast")


class Factor(Frozen):
    """A variable or setting, and the values that an experiment gives it."""

    name: str
    kind: Kind
    role: str = ""  # whose it is, if not everyone's
    values: tuple[JsonValue, ...] = ()

    def shown(self, level: int, reveal: bool) -> JsonValue:
        """Return a value for display. A private one is shown as its number, unless revealed."""
        return f"#{level + 1}" if self.kind == "private" and not reveal else self.values[level]


@dataclass(frozen=True)
class Setup:
    """Everything that `plan` needs to start the meeting of one combination."""

    space: Space
    model: str  # replaces the default model
    cast: tuple[str, ...] = ()
    given: tuple[tuple[str, str], ...] = ()  # whose variable, if it is private, and NAME=VALUE

    @property
    def assignments(self) -> list[str]:
        """The NAME=VALUE lines, without those of roles that are left out of the cast."""
        absent = set(self.space.cast) - set(self.cast or self.space.cast)
        return [assignment for role, assignment in self.given if role not in absent]


def factor(space: Space, typed_name: str, written: JsonValue, seed: int) -> Factor:
    """Build a factor from the name and values that a person typed, and check them."""
    known = {each.name: (each, variable) for each, variable in _what_can_vary(space)}
    if not (name := named(typed_name, known)):
        raise UserError(
            f"'{space.name}' has no variable or setting '{typed_name}'. "
            + suggest(typed_name, (name for name in known if not name.startswith("meeting.")))
        )
    found, variable = known[name]
    values = [
        variable.accept(name, typed, found.kind == "private")
        if variable
        else _setting(space, found, typed)
        for typed in levels(name, written, seed)
    ]
    if len(set(map(json.dumps, values))) < len(values):
        raise UserError(f"'{name}' is given one value twice. For more runs of it, use repeats.")
    return found.model_copy(update={"values": tuple(values)})


def combinations(factors: Sequence[Factor], count: int, seed: int) -> Iterator[tuple[int, ...]]:
    """Yield `count` combinations, each as one level per factor. The last factor changes fastest."""
    for place in sample(grid_size(factors), count, str(seed)):
        chosen = []
        for each in reversed(factors):
            place, level = divmod(place, len(each.values))
            chosen.append(level)
        yield tuple(reversed(chosen))


def grid_size(factors: Sequence[Factor]) -> int:
    """Count all possible combinations of the factors' values."""
    return math.prod(len(each.values) for each in factors)


def applied(setup: Setup, chosen: Factor, level: int) -> Setup:
    """Return the setup with one factor set to its value at `level`."""
    value: Any = chosen.values[level]
    space = setup.space
    match chosen.kind:
        case "shared" | "private":
            given = chosen.role, f"{chosen.name}={show_value(value)}"
            return replace(setup, given=(*setup.given, given))
        case "cast":
            return replace(setup, cast=tuple(value))
        case "rounds":
            return replace(setup, space=with_length(space, value, None))
        case "mode":
            off = dict.fromkeys(() if MODES[value].takes_task_card else OF_ROLE_PLAY, False)
            return replace(setup, space=space.model_copy(update={"mode": value, **off}))
        case "model" if not chosen.role:
            setup = replace(setup, model=setup.model if value == "default" else value)
            value = "default"
    space = space.recast(
        lambda role: {chosen.kind: value} if chosen.role in ("", role.name) else {}
    )
    return replace(setup, space=space)


def _what_can_vary(space: Space) -> Iterator[tuple[Factor, Variable | None]]:
    """Yield all possible factors. If a variable hides a setting, `meeting.NAME` still finds it."""
    for kind in SETTINGS:
        yield Factor(name=kind, kind=kind), None
        yield Factor(name=f"meeting.{kind}", kind=kind), None
    for role in space.everyone:
        for kind in OF_A_ROLE:
            yield Factor(name=f"{role.name}.{kind}", kind=kind, role=role.name), None
    for name, slot in slots(space).items():
        kind = "private" if slot.role else "shared"
        yield Factor(name=name, kind=kind, role=slot.role), slot.variable


def _setting(space: Space, setting: Factor, typed: str) -> JsonValue:
    shape, wanted = SETTINGS[setting.kind]
    if setting.kind == "cast":
        return _cast(space, typed)
    try:
        return TypeAdapter[JsonValue](shape).validate_python(typed)
    except ValidationError:
        raise UserError(f"'{setting.name}' must be {wanted}, not '{typed}'.") from None


def _cast(space: Space, typed: str) -> JsonValue:
    """Parse a list of roles, and return them in the space's own order, in which they speak."""
    names = [typed] if named(typed, space.cast) else typed.split("+")
    with suppress(ValidationError):
        names = TypeAdapter(list[str]).validate_json(typed)
    return [*space.model_copy(update={"mode": "sequential"}).with_cast(names).cast]
