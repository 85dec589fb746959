"""A form for the flat JSON Schema with which an MCP server asks, and the values typed into it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from bot.errors import RefusedError, UserError
from bot.meeting.tools.arguments import checked_arguments
from bot.meeting.waits.request import Field
from bot.text import named, shorten, with_straight_quotes
from bot.translation import Translator

MOST_FIELDS, LONGEST_LABEL, MOST_OPTIONS, LONGEST_OPTION = 5, 45, 25, 75  # as the platforms allow
REST = "rest"

Json = dict[str, Any]


def properties(schema: Json) -> dict[str, Json]:
    """A schema's properties, with the required ones first."""
    given, required = schema.get("properties"), _required(schema)
    usable = [each for each in given.items() if isinstance(each[1], dict)] if given else []
    return dict(sorted(usable, key=lambda each: each[0] not in required))


def options(about: Json) -> dict[str, Any]:
    """The values that a property offers, by their titles. None, if it is free."""
    if about.get("type") == "boolean":
        return {"Yes": True, "No": False}
    choices = about.get("items", about)
    titled = [
        each for each in choices.get("oneOf") or choices.get("anyOf") or () if "const" in each
    ]
    values = [each["const"] for each in titled] or choices.get("enum") or []
    titles = [each.get("title", each["const"]) for each in titled] or choices.get("enumNames")
    pairs = zip(titles or values, values, strict=False)
    return {shorten(str(title), LONGEST_OPTION) or "-": value for title, value in pairs}


def fields(schema: Json, tr: Translator) -> tuple[Field, ...]:
    """A field for each property. If there are too many, the last takes the others as JSON."""
    own, rest = _split(schema)
    shown = [_field(f"field{n}", name, own[name], schema) for n, name in enumerate(own)]
    if rest:
        is_required = any(name in _required(schema) for name in rest)
        shown.append(Field(REST, tr("The others, as JSON"), ", ".join(rest), is_required))
    return tuple(shown)


def content(schema: Json, typed: Mapping[str, str]) -> str:
    """What was typed, as JSON that fits the schema. Raises `RefusedError` if it does not."""
    own, _ = _split(schema)
    texts = ((name, typed.get(f"field{n}", "").strip()) for n, name in enumerate(own))
    values = {name: _value(own[name], text) for name, text in texts if text}
    defaults = {n: each["default"] for n, each in properties(schema).items() if "default" in each}
    try:
        rest = json.loads(checked_arguments(with_straight_quotes(typed.get(REST, "")), {}))
        defaults = {name: value for name, value in defaults.items() if value is not None}
        given = json.dumps(defaults | rest | values)
        return checked_arguments(given, {**schema, "additionalProperties": False})
    except UserError as why:
        raise RefusedError(f"That does not fit what the server asks. {why}") from None


def _required(schema: Json) -> list[str]:
    return list(schema.get("required") or ())


def _split(schema: Json) -> tuple[dict[str, Json], dict[str, Json]]:
    every = list(properties(schema).items())
    count = len(every) if len(every) <= MOST_FIELDS else MOST_FIELDS - 1
    return dict(every[:count]), dict(every[count:])


def _field(key: str, name: str, about: Json, schema: Json) -> Field:
    label = shorten(str(about.get("title") or name), LONGEST_LABEL) or key
    hint, offered = str(about.get("description", "")), options(about)
    default, required = about.get("default"), name in _required(schema)
    if 0 < len(offered) <= MOST_OPTIONS and about.get("type") != "array":
        chosen = tuple(title for title, value in offered.items() if value == default)
        return Field(key, label, hint, required, options=tuple(offered), chosen=chosen[:1])
    text = ", ".join(map(str, default)) if isinstance(default, list) else default
    hint = f"{', '.join(offered)}. {hint}".strip() if offered else hint
    return Field(key, label, hint, required, "" if text is None else str(text), long=False)


def _value(about: Json, text: str) -> Any:
    offered = options(about)

    def chosen(word: str) -> Any:
        return offered[title] if (title := named(word, offered)) else word

    if about.get("type") == "array":
        return [chosen(word) for word in map(str.strip, re.split("[,，、]", text)) if word]
    if about.get("type") in ("number", "integer") and re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    return chosen(text)
