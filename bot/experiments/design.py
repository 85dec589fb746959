"""What a person asks an experiment to do, in a file or with flags."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, JsonValue, ValidationError

from bot.base_models import UserWritten
from bot.errors import UserError
from bot.project.config.caps import Cap
from bot.spaces.field_types import Count, Expression, Name, Text
from bot.spaces.files import SUFFIXES, Source, read
from bot.spaces.validation import validate
from bot.text import named

MOST_JOBS = 32

# The flags, as the terminal and chat both name them. Those that repeat have a key and a shape.
REPEATING = {
    "vary": ("vary", "NAME=A,B"),
    "set": ("set", "NAME=VALUE"),
    "measure": ("measures", "NAME=CEL"),
}
BUDGET = ("tokens", "cost")
PLAIN = (
    "repeats",
    "sample",
    "seed",
    "expected",
    "judge",
    "maximize",
    "minimize",
    "baseline",
    "jobs",
)


class Design(UserWritten):
    """The settings of an experiment, as a person wrote them."""

    space: Text
    topic: str = ""
    vary: dict[Text, JsonValue] = Field(default_factory=dict)
    set: dict[Text, JsonValue] = Field(default_factory=dict)
    repeats: Count = 1
    sample: Count | None = None  # of the combinations
    seed: int = 0
    measures: dict[Name, Expression] = Field(default_factory=dict)
    expected: Text | None = None
    judge: Text | None = None
    maximize: Text | None = None
    minimize: Text | None = None
    baseline: Path | None = None
    budget: Cap = Cap()
    jobs: Annotated[int, Field(ge=1, le=MOST_JOBS)] = 4


def is_file(name: str) -> bool:
    """Check whether a name ends like a YAML or JSON file."""
    return Path(name).suffix.lower() in SUFFIXES


def design_of(subject: str | Path, flags: dict[str, Any]) -> Design:
    """Build a design from a space's name or a file. Flags override the file's keys."""
    given = {key: flags[key] for key in ("topic", *PLAIN) if flags.get(key) is not None}
    given["budget"] = {key: flags[key] for key in BUDGET if flags.get(key) is not None}
    for flag, (key, shape) in REPEATING.items():
        given[key] = _pairs(f"--{flag}", flags.get(flag) or [], shape)
    data: dict[str, Any]
    data = _in_file(read(subject)) if isinstance(subject, Path) else {"space": subject}
    if given.keys() & {"maximize", "minimize"}:
        data |= {"maximize": None, "minimize": None}
    for key, value in given.items():
        data[key] = data.get(key, {}) | value if isinstance(value, dict) else value
    try:
        return Design.model_validate(data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise UserError(f"'{error['loc'][-1]}' is wrong: {error['msg'].lower()}.") from None


def _pairs(flag: str, written: list[str], shape: str) -> dict[str, str]:
    """Parse the NAME=VALUE arguments of a flag that can be repeated."""
    found: dict[str, str] = {}
    for each in written:
        name, equals, rest = each.partition("=" if "=" in each else "＝")
        if not (equals and name.strip()):
            raise UserError(f"Write '{flag} {shape}', not '{flag} {each}'.")
        if named(name, found):
            raise UserError(f"'{flag}' names '{name.strip()}' twice. Keep one.")
        found[name.strip()] = rest
    return found


def _in_file(source: Source) -> dict[str, Any]:
    design = validate(Design, source, source.data)
    data = design.model_dump(exclude_unset=True)
    return data | {"baseline": source.path.parent / design.baseline} if design.baseline else data
