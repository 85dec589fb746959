"""A tool as agents see it, wherever it comes from."""

import json
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from bot.errors import UserError
from bot.llm.meter import Meter
from bot.llm.model import ToolDefinition
from bot.meeting.prompts.history import wire_name
from bot.meeting.tools.arguments import checked_arguments
from bot.meeting.values import ErrorCode, Fault, Outcome, ToolCall
from bot.text import suggest, well_formed


@dataclass(frozen=True)
class Result:
    """What a tool call returned. The outcome `unknown` means that it was sent but not answered."""

    outcome: Outcome
    text: str
    code: ErrorCode | None = None
    file: str = ""


def failure(code: ErrorCode, text: str) -> Result:
    """Build the result of a call that failed."""
    return Result("error", text, code)


@dataclass(frozen=True)
class Tool:
    """A function that agents can call. `write` is true if it may change something."""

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

    async def attachments(self) -> Attachments:
        """Return the thread's files by name, each as a function that downloads it."""

    async def warn(self, text: str) -> None:
        """Show a warning to the people in the meeting."""

    async def keep(self, picture: bytes) -> str:
        """Store a picture, and return the name under which people get it."""

    def task_tool(self, name: str) -> Tool | None:
        """Return the task tool of this name, such as `search_knowledge`, if it is available."""


def parse_call(
    tools: list[Tool], name: str, written: str, reference: str
) -> tuple[ToolCall, Fault | None]:
    """Check a model's tool call. Return the call and, if it can't be made, the reason."""
    offered = {wire_name(tool.name): tool for tool in tools}
    if not (tool := offered.get(wire_name(name))):
        # The name is the model's own text, and will be shown as evidence.
        shown = re.sub(r"[^\w.-]", "_", well_formed(name).replace("__", ".", 1))[:64] or "?"
        fault = Fault("not_allowed", f"You have no such tool now. {suggest(name, offered)}")
        return ToolCall(shown, "{}", reference=reference), fault
    try:
        arguments = checked_arguments(written, tool.schema)
    except UserError as error:
        return ToolCall(tool.name, "{}", reference=reference), Fault("bad_arguments", str(error))
    schema = json.dumps(tool.schema) if tool.write else ""
    return ToolCall(tool.name, arguments, tool.write, reference, schema), None
