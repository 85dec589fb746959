"""A tool as agents see it, wherever it comes from."""

import json
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

import jsonschema
from pydantic_core import from_json
from referencing import Registry
from referencing.exceptions import Unresolvable

from bot.errors import UserError
from bot.llm.meter import Meter
from bot.llm.model import ToolDefinition
from bot.meeting.prompts.history import wire_name
from bot.meeting.values import ErrorCode, Fault, Outcome, ToolCall
from bot.text import shorten, suggest, well_formed


@dataclass(frozen=True)
class Result:
    """`unknown`: the call was sent, and no answer came."""

    outcome: Outcome
    text: str
    code: ErrorCode | None = None
    file: str = ""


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
    def definition(self) -> ToolDefinition:
        return ToolDefinition(wire_name(self.name), self.description, self.schema)


Attachments = Mapping[str, Callable[[], Awaitable[bytes]]]


class ToolContext(Meter, Protocol):
    """What built-in tools need of the meeting that they serve."""

    async def attachments(self) -> Attachments: ...

    async def warn(self, text: str) -> None: ...

    async def keep(self, picture: bytes) -> str:
        """Returns the name under which people get it."""

    def task_tool(self, name: str) -> Tool | None: ...


def exact(written: str, schema: dict[str, Any]) -> str:
    """Arguments that fit the schema, written again so that what people approve is what the tool
    gets, even if a key repeats. Where the schema itself is broken, the tool must judge."""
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


def interpret(
    tools: list[Tool], name: str, written: str, reference: str
) -> tuple[ToolCall, Fault | None]:
    """The call that a model asked for, and the reason why it can't be made, if there is one."""
    offered = {wire_name(tool.name): tool for tool in tools}
    if not (tool := offered.get(wire_name(name))):
        # The name is the model's own text, and will be shown as evidence.
        shown = re.sub(r"[^\w.-]", "_", well_formed(name).replace("__", ".", 1))[:64] or "?"
        fault = Fault("not_allowed", f"You have no such tool now. {suggest(name, offered)}")
        return ToolCall(shown, "{}", reference=reference), fault
    try:
        arguments = exact(written, tool.schema)
    except UserError as error:
        return ToolCall(tool.name, "{}", reference=reference), Fault("bad_arguments", str(error))
    schema = json.dumps(tool.schema) if tool.write else ""
    return ToolCall(tool.name, arguments, tool.write, reference, schema), None
