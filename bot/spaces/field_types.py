"""Kinds of value that people write in templates and in the config."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from bot.platforms import PLATFORMS


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def listed(value: Any) -> Any:
    """Accept one name in place of a list. Refuse names with commas between them but no brackets."""
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write several as a list: [{value}]")
    return _one_or_more(value)


def chat_id(written: str) -> str:
    """Check that the text has the form PLATFORM:ID, and return it."""
    name, _, own = written.partition(":")
    if name not in PLATFORMS or not re.fullmatch(PLATFORMS[name].id_pattern, own):
        examples = " or ".join(f"{each.name}:{each.id_example}" for each in PLATFORMS.values())
        raise ValueError(
            f"'{written}' is not an id. Write the platform and the id, not a name, as in {examples}"
        )
    return written


Text = Annotated[str, Field(min_length=1)]
Name = Annotated[
    Text,
    Field(max_length=70, pattern=r"^[^\x00-\x08\x0e-\x1f]*$"),
    AfterValidator(lambda name: " ".join(name.split())),
]
Names = Annotated[tuple[Text, ...], BeforeValidator(listed)]
ChatId = Annotated[str, AfterValidator(chat_id)]
ChatIds = Annotated[tuple[ChatId, ...], BeforeValidator(listed)]
Count = Annotated[int, Field(ge=1)]
Money = Annotated[float, Field(ge=0.000001, le=1e9)]
Seconds = Annotated[float, Field(gt=0, le=365 * 86400)]
Sentences = Annotated[tuple[Text, ...], BeforeValidator(_one_or_more)]
# YAML reads a bare `true` as a value, not as text.
Expression = Annotated[
    Text, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)
]
