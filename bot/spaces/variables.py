"""Typed variables, and the values that people type for them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import FiniteFloat, JsonValue, TypeAdapter, ValidationError, model_validator

from bot.errors import Mistake
from bot.frozen import Written
from bot.text import named, suggest

VariableType = Literal["string", "number", "boolean", "list", "object"]
Values = dict[str, JsonValue]

TYPES: dict[str, tuple[Any, str]] = {
    "string": (str, "text"),
    "number": (int | FiniteFloat, "a number, such as 1500 or 2.5"),
    "boolean": (bool, "true or false"),
    "list": (list[JsonValue], 'a JSON list, such as ["a", "b"]'),
    "object": (dict[str, JsonValue], 'a JSON object, such as {"a": 1}'),
}


class Variable(Written):
    type: VariableType = "string"
    default: JsonValue = None
    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, data: Any) -> Any:
        """`budget: number` gives only a type, and `budget: 100` only a default."""
        if isinstance(data, str) and re.fullmatch(r"-?\d+\.\d+", data):
            data = float(data)
        if data is None or isinstance(data, str):
            return {"type": data}
        fields = data if isinstance(data, dict) else {"default": data}
        default = fields.get("default")
        if fields.get("type") == "number" and isinstance(default, str):  # such as 2.50
            with suppress(ValidationError):
                fields = {
                    **fields,
                    "default": TypeAdapter(TYPES["number"][0]).validate_python(default),
                }
        return {"type": type_of(default), **fields}

    @model_validator(mode="after")
    def _default_fits(self) -> Self:
        if self.default is not None and type_of(self.default) != self.type:
            raise ValueError(f"the default must be {TYPES[self.type][1]}")
        return self

    def read(self, name: str, typed: str) -> JsonValue:
        shape, wanted = TYPES[self.type]
        adapter = TypeAdapter[JsonValue](shape)
        try:
            if self.type in ("list", "object"):
                return adapter.validate_json(typed)
            return adapter.validate_python(typed.strip())
        except ValidationError:
            raise Mistake(f"'{name}' must be {wanted}, not '{typed}'.") from None


def type_of(value: JsonValue) -> VariableType:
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


def read_values(declared: Mapping[str, Variable], assignments: list[str]) -> Values:
    """The values that lines of NAME=VALUE give."""
    values: Values = {}
    for assignment in assignments:
        typed_name, equals, typed = assignment.partition("=")
        if not equals:
            raise Mistake(f"Write a variable as NAME=VALUE, not '{assignment}'.")
        if (name := named(typed_name, declared)) is None:
            fix = suggest(typed_name, declared)
            raise Mistake(f"This space has no variable '{typed_name.strip()}'. {fix}")
        values[name] = declared[name].read(name, typed)
    return values


def show_value(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
