"""A tool as agents see it, wherever it comes from."""

import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import jsonschema
from pydantic_core import from_json
from referencing import Registry
from referencing.exceptions import Unresolvable

from bot.meeting.prompts import wire_name
from bot.meeting.values import ErrorCode, Outcome, ToolCall
from bot.text import shorten, suggest, well_formed


@dataclass(frozen=True)
class Result:
    """`unknown`: the call was sent, and no answer came."""

    outcome: Outcome
    text: str
    code: ErrorCode | None = None


def failure(code: ErrorCode, text: str) -> Result:
    return Result("error", text, code)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    write: bool
    run: Callable[[dict[str, Any]], Coroutine[Any, Any, Result]]

    @property
    def definition(self) -> dict[str, Any]:
        name, description = wire_name(self.name), self.description
        function = {"name": name, "description": description, "parameters": self.schema}
        return {"type": "function", "function": function}

    def fault_in(self, arguments: Any) -> str | None:
        """Why the arguments don't fit. Where the schema itself is broken, the tool must judge."""
        if not isinstance(arguments, dict):
            return "The arguments must be a JSON object."
        kind = jsonschema.validators.validator_for(self.schema)
        with suppress(jsonschema.SchemaError, Unresolvable):
            kind.check_schema(self.schema)
            # An empty registry keeps a $ref from being fetched.
            errors = kind(self.schema, registry=Registry()).iter_errors(arguments)
            if error := jsonschema.exceptions.best_match(errors):
                return f"Bad arguments at {error.json_path}: {shorten(error.message, 300)}"
        return None


def interpret(
    tools: list[Tool], name: str, written: str, reference: str
) -> tuple[ToolCall, str | None]:
    """The call that a model asked for, and the reason why it can't be made, if there is one."""
    offered = {wire_name(tool.name): tool for tool in tools}
    tool = offered.get(wire_name(name))
    if not tool:
        unknown = ToolCall(shorten(well_formed(name), 100) or "?", "{}", reference=reference)
        return unknown, f"You have no such tool. {suggest(name, offered)}"
    try:
        arguments = from_json(well_formed(written).strip() or "{}")
        # Written again, so that what people approve is what the tool gets, even if a key repeats.
        exact = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except ValueError as error:
        return ToolCall(tool.name, "{}", reference=reference), f"The arguments aren't JSON: {error}"
    fault = tool.fault_in(arguments)
    return ToolCall(tool.name, exact, tool.write and not fault, reference), fault
