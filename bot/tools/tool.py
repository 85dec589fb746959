"""A tool as agents see it, wherever it comes from."""

import json
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from bot.errors import UserError
from bot.llm.meter import Meter
from bot.llm.model import ToolDefinition
from bot.meeting.prompts.history import wire_name
from bot.meeting.tools.arguments import checked_arguments
from bot.meeting.values import ErrorCode, Fault, Outcome, ToolCall
from bot.project.config.tools import ALWAYS
from bot.spaces import cel
from bot.text import suggest, well_formed

ARGUMENTS = "tool.arguments"
READS_WHEN = "A call is a write, which needs a person's approval, unless this holds for it: "
ONLY_READS = (
    "It was not run: with these arguments it is a write, and this turn may only read. "
    "The tool's description says which calls are reads."
)


@dataclass(frozen=True)
class Result:
    """What a tool call returned. The outcome `unknown` means that it was sent but not answered."""

    outcome: Outcome
    text: str
    code: ErrorCode | None = None
    file: str = ""
    written: Mapping[str, str | None] = field(default_factory=dict)  # None: the file is deleted


def failure(code: ErrorCode, text: str) -> Result:
    """Build the result of a call that failed."""
    return Result("error", text, code)


@dataclass(frozen=True)
class Tool:
    """A function that agents can call. `write` is true if some call of it may change something."""

    name: str
    description: str
    schema: dict[str, Any]
    write: bool
    run: Callable[[dict[str, Any]], Coroutine[Any, Any, Result]]
    reads_when: tuple[str, ...] = ()  # in CEL; a call that meets any of these only reads
    reads_only: bool = False  # it is offered to a turn that may not write

    @property
    def definition(self) -> ToolDefinition:
        description = self.description
        if self.reads_when:
            conditions = " || ".join(" ".join(when.split()) for when in self.reads_when)
            description += f"\n\n{READS_WHEN}{conditions}"
        return ToolDefinition(wire_name(self.name), description, self.schema)

    def reading_when(self, conditions: tuple[str, ...]) -> "Tool":
        """This tool as `read_only` lists it. With no conditions, it stays as it is."""
        if ALWAYS in conditions:
            return replace(self, write=False)
        return replace(self, write=True, reads_when=conditions) if conditions else self

    def writes(self, arguments: dict[str, Any]) -> bool:
        """Whether a call with these arguments is a write. In any doubt, it is."""
        context = {"tool": {"name": self.name, "arguments": arguments}}
        for when in () if self.unknown_arguments() else self.reads_when:
            with suppress(cel.EvaluationError):
                if cel.holds(when, context):
                    return False
        return self.write

    def unknown_arguments(self) -> list[str]:
        """The arguments that its conditions name and its schema does not.

        After a typo, or a server's renaming, `!has(tool.arguments.force)` would always hold.
        """
        named = (name for when in self.reads_when for name in cel.members_in(when, ARGUMENTS))
        known = self.schema.get("properties")
        return [name for name in named if isinstance(known, dict) and name not in known]


Attachments = Mapping[str, Callable[[], Awaitable[bytes]]]


@dataclass(frozen=True)
class MeetingFiles:
    """The meeting's files as a call finds them, and whether the call may change them."""

    texts: Mapping[str, str]
    writable: bool


class ToolContext(Meter, Protocol):
    """What built-in tools need of the meeting that they serve."""

    async def attachments(self) -> Attachments:
        """Return the thread's files by name, each as a function that downloads it."""

    async def warn(self, text: str) -> None:
        """Show a warning to the people in the meeting."""

    async def keep(self, picture: bytes) -> str:
        """Store a picture, and return the name under which people get it."""

    def meeting_files(self) -> MeetingFiles | None:
        """Return the files that agents have written, if the caller's role works on them."""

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
    write = tool.writes(json.loads(arguments))
    if write and tool.reads_only:
        return ToolCall(tool.name, arguments, reference=reference), Fault("not_allowed", ONLY_READS)
    schema = json.dumps(tool.schema) if write else ""
    return ToolCall(tool.name, arguments, write, reference, schema), None
