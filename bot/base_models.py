"""The base of everything that is read from a file or kept in Redis."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

V = TypeVar("V")


class Frozen(BaseModel):
    """An immutable model that refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class UserWritten(Frozen):
    """A model for what people write in files. It trims spaces and ignores blank keys."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, data: Any) -> Any:
        """A key with nothing after it is the same as no key. `validate` has exceptions."""
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


def without(mapping: Mapping[int, V], key: int) -> dict[int, V]:
    """A copy of the mapping that lacks this key."""
    return {other: value for other, value in mapping.items() if other != key}


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """`dataclasses.replace`, which takes ten times as long for a meeting's large state."""
        copy = object.__new__(type(value))
        copy.__dict__.update(value.__dict__, **changes)
        return copy
