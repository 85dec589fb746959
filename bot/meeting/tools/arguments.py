"""A tool call's arguments: checked against its schema, and written so that nothing is hidden."""

import json
import re
import unicodedata
from contextlib import suppress
from typing import Any

import jsonschema
from pydantic_core import from_json
from referencing import Registry
from referencing.exceptions import Unresolvable

from bot.errors import UserError
from bot.meeting.state_items import ToolExecution
from bot.text import shorten, well_formed

# What a platform would hide, act on or decode, even in a code block.
UNSAFE = re.compile(r"[^ -~\n]|`(?=``)|<(?=[!@#\\&])|@(?=everyone|here|channel)|&(?=#?\w+;)", re.I)


def checked_arguments(written: str, schema: dict[str, Any]) -> str:
    """Checks arguments against the schema and serialises them again. Raises `UserError`.

    So what people approve is what the tool gets, even if a key repeats. If the schema itself is
    broken, the check is left to the tool.
    """
    try:
        arguments = from_json(well_formed(written).strip() or "{}")
        rewritten = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except ValueError as error:
        raise UserError(f"The arguments aren't JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise UserError("The arguments must be a JSON object.")
    kind = jsonschema.validators.validator_for(schema)
    with suppress(jsonschema.SchemaError, Unresolvable):
        kind.check_schema(schema)
        # An empty registry keeps a $ref from being fetched.
        errors = kind(schema, registry=Registry()).iter_errors(arguments)
        if misfit := jsonschema.exceptions.best_match(errors):
            raise UserError(f"Bad arguments at {misfit.json_path}: {shorten(misfit.message, 300)}")
    return rewritten


def exact_arguments(execution: ToolExecution, indent: int | None = 2) -> str:
    """A call's arguments as JSON in which no character is invisible or has an effect in chat."""
    pretty = json.dumps(json.loads(execution.call.arguments), ensure_ascii=False, indent=indent)
    return UNSAFE.sub(lambda found: _escaped(found[0]), pretty)


def _escaped(character: str) -> str:
    if character.isascii():
        return f"\\u{ord(character):04x}"
    visible = unicodedata.category(character)[0] not in "CZ"
    return character if visible else json.dumps(character)[1:-1]
