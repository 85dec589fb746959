"""A tool as agents see it, wherever it comes from."""

import json
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from bot.errors import UserError
from bot.llm.meter import Meter
from bot.llm.model import ToolDefinition
from bot.meeting.events import InputGiven
from bot.meeting.prompts.history import wire_name
from bot.meeting.state_items import ServerInput
from bot.meeting.tools.arguments import checked_arguments
from bot.meeting.values import CALL_TOOL, Elicitation, ErrorCode, Fault, Outcome, ToolCall
from bot.project.config.tools import ALWAYS
from bot.spaces import cel
from bot.text import clip, suggest, well_formed
from bot.tools.schemas import plain_object

MOST_FILES, FILE_BYTES = 5, 10_000_000  # from one call; Discord takes no larger
ARGUMENTS = "tool.arguments"
READS_WHEN = "A call is a write, which needs a person's approval, unless this holds for it: "
ONLY_READS = (
    "It was not run: with these arguments it is a write, and this turn may only read. "
    "The tool's description says which calls are reads."
)


@dataclass(frozen=True)
class File:
    """A file that a tool returns. People get it."""

    name: str
    content: bytes
    is_for_models: bool = False  # it is a picture that goes into prompts too

    @classmethod
    def named(cls, name: str, content: bytes, *, is_for_models: bool = False) -> "File":
        """A file under a name that is safe in a path, a key and a post."""
        safe = re.sub(r"[^\w.-]+", "_", well_formed(name))[-60:].lstrip(".")
        return cls(safe or "file", content, is_for_models)


def why_not_posted(file: File, others: Sequence[File]) -> str | None:
    """Why a call can't return one more file, if so."""
    if len(others) >= MOST_FILES:
        return f"A call returns up to {MOST_FILES} files."
    if len(file.content) > FILE_BYTES:
        return f"It is over {FILE_BYTES // 10**6} MB."
    return None if file.content else "It is empty."


@dataclass(frozen=True)
class Dialog:
    """How the questions of a tool's server reach a person."""

    ask: Callable[[Elicitation], Awaitable[InputGiven | None]]  # waits, with the call kept open
    answered: tuple[ServerInput, ...]  # the questions with which the call last ended


@dataclass(frozen=True)
class Result:
    """What a tool call returned. The outcome `unknown` means that it was sent but not answered."""

    outcome: Outcome
    text: str
    code: ErrorCode | None = None
    file: str = ""
    written: Mapping[str, str | None] = field(default_factory=dict)  # None: the file is deleted
    files: tuple[File, ...] = ()
    questions: tuple[Elicitation, ...] = ()  # if any, the call goes on once they are answered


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
    is_listed: bool = True  # if not, agents find it with `find_tools`
    instructions: str = ""  # from its server
    # In place of `run`, where a person can be asked.
    run_asking: Callable[[dict[str, Any], Dialog], Coroutine[Any, Any, Result]] | None = None

    @property
    def full_description(self) -> str:
        conditions = " || ".join(" ".join(when.split()) for when in self.reads_when)
        return self.description + (f"\n\n{READS_WHEN}{conditions}" if conditions else "")

    @property
    def definition(self) -> ToolDefinition:
        schema, conditions = plain_object(self.schema)
        more = f"\n\nThe arguments must also fit this schema: {conditions}" if conditions else ""
        return ToolDefinition(wire_name(self.name), self.full_description + more, schema)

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

    @property
    def may_keep_files(self) -> bool:
        """Whether files from this call are kept. A draft that may be thrown away keeps none."""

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
        fix = clip(suggest(name, offered), 1000)
        fault = Fault("not_allowed", f"You have no such tool now. {fix}")
        return ToolCall(shown, "{}", reference=reference), fault
    try:
        arguments = checked_arguments(written, tool.schema)
    except UserError as error:
        refused = ToolCall(tool.name, _as_sent(written), reference=reference)
        return refused, Fault("bad_arguments", str(error))
    if tool.name == CALL_TOOL:
        inner, others = json.loads(arguments), [each for each in tools if each is not tool]
        own = json.dumps(inner.get("arguments", {}))
        call, why_not = parse_call(others, inner["name"], own, reference)
        return replace(call, is_wrapped=True), why_not
    write = tool.writes(json.loads(arguments))
    if write and tool.reads_only:
        return ToolCall(tool.name, arguments, reference=reference), Fault("not_allowed", ONLY_READS)
    schema = json.dumps(tool.schema) if write else ""
    return ToolCall(tool.name, arguments, write, reference, schema), None


def _as_sent(written: str) -> str:
    """Refused arguments, for the record. Providers take only an object back."""
    try:
        return checked_arguments(written, {})
    except UserError:
        return json.dumps({"unreadable": well_formed(written)}, ensure_ascii=False)
