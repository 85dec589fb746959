"""What the senders' payloads have in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def as_text(value: object) -> str:
    """A string or a number as text. Anything else is empty."""
    return str(value) if type(value) in (str, int, float) else ""


# For a key that an alert can do without: null or another type is no reason to refuse the alert.
OptionalText = Annotated[str, BeforeValidator(as_text)]


class Payload(BaseModel):
    """Part of a request's body. Unknown keys are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
