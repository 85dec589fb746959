"""Typed variables, and the values that people type for them."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import FiniteFloat, JsonValue, TypeAdapter, ValidationError, model_validator

from bot.base_models import UserWritten
from bot.errors import UserError
from bot.spaces.field_types import Names
from bot.text import named, shorten, suggest, with_straight_quotes

if TYPE_CHECKING:
    from bot.spaces.templates import Space

VALUE_CHARACTERS = 10_000

VariableType = Literal["string", "number", "boolean", "list", "object"]
Values = dict[str, JsonValue]

TYPES: dict[str, tuple[Any, str]] = {
    "string": (str, "text"),
    "number": (int | FiniteFloat, "a number, such as 1500 or 2.5"),
    "boolean": (bool, "true or false"),
    "list": (list[JsonValue], 'a JSON list, such as ["a", "b"]'),
    "object": (dict[str, JsonValue], 'a JSON object, such as {"a": 1}'),
}


class Variable(UserWritten):
    """The declaration of a variable: its type, its default, and who may set it."""

    type: VariableType = "string"
    default: JsonValue = None
    description: str = ""
    set_by: Names | None = None  # the roles whose tool may set it; None: any that has the tool

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, data: Any) -> Any:
        """Expand the short forms: `budget: number` gives a type, and `budget: 100` a default."""
        if isinstance(data, str) and re.fullmatch(r"-?\d+\.\d+", data):
            data = float(data)
        if data is None or isinstance(data, str):
            return {"type": data}
        fields = data if isinstance(data, dict) else {"default": data}
        default = fields.get("default")
        if fields.get("type") == "number" and isinstance(default, str):  # such as 2.50
            with suppress(ValidationError):
                number = TypeAdapter(TYPES["number"][0]).validate_python(default)
                fields = {**fields, "default": number}
        return {"type": type_of(default), **fields}

    @model_validator(mode="after")
    def _default_fits(self) -> Self:
        if self.default is not None and type_of(self.default) != self.type:
            raise ValueError(f"the default must be {TYPES[self.type][1]}")
        return self

    def fits(self, value: JsonValue) -> bool:
        """Check whether a value has this variable's type."""
        return value is not None and type_of(value) == self.type

    def allows(self, role: str) -> bool:
        """Check whether a role may set this variable."""
        return self.set_by is None or named(role, self.set_by) is not None

    def accept(self, name: str, given: JsonValue, secret: bool = False) -> JsonValue:
        """Convert a value from a person or a model to this type, or raise `UserError`."""
        shape, wanted = TYPES[self.type]
        adapter, typed = TypeAdapter[JsonValue](shape), show_value(given)
        if len(typed) > VALUE_CHARACTERS:
            limit = f"A variable holds up to {VALUE_CHARACTERS:,} characters."
            raise UserError(f"{limit} Shorten '{name}'.")
        try:
            if self.type in ("list", "object"):
                value = adapter.validate_json(with_straight_quotes(typed))
                json.dumps(value, allow_nan=False)
                return value
            return adapter.validate_python(typed.strip())
        except ValueError:
            shown = "" if secret else f", not '{shorten(typed, 100)}'"
            raise UserError(f"'{name}' must be {wanted}{shown}.") from None


@dataclass(frozen=True)
class Slot:
    """A variable that can be set: a shared one, or with a role, a private one."""

    name: str
    variable: Variable
    role: str = ""


def key_of(name: str, role: str) -> str:
    """Return the name that people write: NAME if it is shared, ROLE.NAME if it is private."""
    return f"{role}.{name}" if role else name


def slots(space: "Space") -> dict[str, Slot]:
    """Return a space's variables by name. A private one has the type of its first value."""
    shared = {name: Slot(name, variable) for name, variable in space.shared_variables.items()}
    return shared | {
        key: Slot(name, Variable(type=type_of(value), default=value), role.name)
        for role in space.everyone
        for name, value in role.variables.items()
        if (key := key_of(name, role.name)) not in shared
    }


def type_of(value: JsonValue) -> VariableType:
    """Return the variable type that a JSON value has."""
    match value:
        case bool():
            return "boolean"
        case int() | float():
            return "number"
        case list():
            return "list"
        case dict():
            return "object"
    return "string"


def read_values(space: "Space", assignments: Sequence[str]) -> Values:
    """Parse and check lines of NAME=VALUE. A private variable's name is ROLE.NAME."""
    pairs = {}
    for assignment in assignments:
        name, *typed = re.split("[=＝]", assignment, maxsplit=1)
        if not typed:
            raise UserError(f"Write a variable as NAME=VALUE, not '{shorten(assignment, 100)}'.")
        # Do not read a second NAME=VALUE on the line as part of the first value.
        for other in re.findall(r"\s(\S+?)\s*=", typed[0]):
            if named(other, slots(space)):
                message = f"Set '{other}' on a line of its own, or with a '--set' of its own."
                raise UserError(message)
        pairs[name] = typed[0]
    return checked_values(space, pairs)


def checked_values(space: "Space", given: Mapping[str, str]) -> Values:
    """Check variables' names against the space, and convert their values from text."""
    declared, values = slots(space), Values()
    for name, typed in given.items():
        if (key := named(name, declared)) is None:
            fix = suggest(name, declared)
            raise UserError(f"This space has no variable '{name.strip()}'. {fix}")
        values[key] = declared[key].variable.accept(key, typed, secret=bool(declared[key].role))
    return values


def show_value(value: JsonValue) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
