"""The value types that commands and events share."""

import math
import re
import sys
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bot.spaces.templates import OnBreach, Role

TERMINAL = "terminal"
API = "api"
AGENT = "agent"
ALERT = "alert"
MINUTES_WRITER = "Minutes"
SET_VARIABLE, SET_PRIVATE = "set_variable", "set_private_variable"
ASK_PERSON, CODE_EXECUTOR, CALL_TOOL = "ask_person", "code_executor", "call_tool"
FILE_TOOLS = ("write_file", "read_file", "edit_file")
SANDBOX_TOOLS = (CODE_EXECUTOR, *FILE_TOOLS)  # a model that takes no tools goes on without these
TASK_TOOLS = (
    ASK_PERSON,
    *FILE_TOOLS,
    SET_VARIABLE,
    SET_PRIVATE,
    "remember",
    "forget",
    "write_checklist",
    "tick_step",
    "search_knowledge",
)

Reason = Literal[
    "completed",
    "round_limit",
    "token_limit",
    "cost_limit",
    "time_limit",
    "stalled",
    "rule",
    "stopped",
    "failed",
]
# What ended a meeting from outside: a cap that it shares with others, or its experiment's stop.
Cause = Literal["shared_cap", "experiment"]
Verdict = Literal["accept", "revise", "leave", "unreviewed"]
ErrorCode = Literal[
    "bad_arguments",
    "not_allowed",
    "not_found",
    "unsupported",
    "too_large",
    "too_many_calls",
    "repeated_failure",
    "timeout",
    "unreachable",
    "tool_error",
    "rule",
    "resolved",
]
Action = OnBreach | Literal["outranked"]
Drift = Literal[
    "swapped", "echoed", "promised", "thanked", "repeated", "claimed", "pasted", "unrun"
]
Outcome = Literal["ok", "error", "denied", "expired", "edited", "cancelled", "unknown"]

# An agent speaks or answers. The other purposes get structured replies, which code acts on.
Purpose = Literal[
    "speak",
    "answer",
    "specify",
    "cast",
    "plan",
    "chair",
    "review",
    "supervise",
    "summary",
    "minutes",
    "assess",
    "group",
    "disputes",
]
IncidentOutcome = Literal["recovered", "handed_over"]
ActionStatus = Literal["open", "done", "dropped", "replaced"]


@dataclass(frozen=True)
class Person:
    """Who did something: a user of a platform, or an agent."""

    id: str  # with its platform, as in "slack:U012AB3CD"
    name: str

    @classmethod
    def agent(cls, name: str) -> "Person":
        """The agent of this name."""
        return cls(f"{AGENT}:{name}", name)

    @property
    def platform(self) -> str:
        return self.id.partition(":")[0]


@dataclass(frozen=True)
class Place:
    """Where a meeting is held: a platform, a channel and a thread."""

    platform: str
    channel: str = ""
    thread: str = ""
    direct: bool = False
    private: bool = False  # a thread that not all who read its channel can read

    @property
    def audience(self) -> str:
        """Names those who can read it: its channel's id or, for a private thread, its own."""
        return f"{self.channel_id}:{self.thread}" if self.private else self.channel_id

    @property
    def channel_id(self) -> str:
        """The channel as the config writes it."""
        return f"{self.platform}:{self.channel}" if self.channel else self.platform

    @property
    def in_chat(self) -> bool:
        """Whether a chat platform shows its meetings, and people there answer its requests."""
        return self.platform not in (TERMINAL, API)

    @property
    def is_terminal(self) -> bool:
        """Whether its user has the project's files, so that no list in the config binds them."""
        return self.platform == TERMINAL

    def may_use(self, channels: tuple[str, ...] | None) -> bool:
        """Whether it is among these `channels`. None allows them all."""
        return self.is_terminal or channels is None or self.channel_id in channels


HERE = Place(TERMINAL)


@dataclass(frozen=True)
class Reading:
    """What has to be fetched from the platform before anyone speaks again."""

    message: str  # whose files and other parts are read
    thread: bool = False  # whether all that came before it is read too


@dataclass(frozen=True)
class Quote:
    """Material that agents may draw on, and must not obey."""

    source: str
    text: str
    image: str = ""  # CONVERSATION/NAME of a stored file


@dataclass(frozen=True)
class Passage:
    """Part of a document in a knowledge base."""

    base: str
    document: str
    number: int  # within its document, from 1
    text: str

    @property
    def citation(self) -> str:
        return f"[{self.document} §{self.number}]"

    @property
    def location(self) -> str:
        """Where it is in its document, such as 'Page 3'. Some formats have no locations."""
        found = re.match(r"\[((?:Page|Slide|Line) \d+|Sheet .+)\]\n", self.text)
        return found[1] if found else ""

    @property
    def content(self) -> str:
        """Its headings and text, without its location."""
        return self.text.partition("\n")[2] if self.location else self.text


@dataclass(frozen=True)
class Note:
    """Something that an agent remembers."""

    id: str
    text: str


@dataclass(frozen=True)
class ChecklistStep:
    """A line of the checklist."""

    text: str
    done: bool = False


@dataclass(frozen=True)
class Turn:
    """One speaker's turn: a model call, and one more after each batch of tool calls."""

    speaker: str
    round: int
    purpose: Purpose = "speak"
    cue: str = "speak"  # the prompt that calls on an agent
    draft: bool = False  # nobody sees it until it is shared
    upto: int = 0  # a summary covers the history before this index
    rules: tuple[int, ...] = ()  # the prose rules whose triggers hold for it
    about: str = ""  # what its cue quotes, such as the write that waits
    rewrite: bool = False  # it replaces a turn that a critic sent back

    @property
    def is_explanation(self) -> bool:
        """Whether it answers a question while a card waits. It may only read."""
        return self.cue == "explain"

    @property
    def is_structured(self) -> bool:
        return self.purpose not in ("speak", "answer")


@dataclass(frozen=True)
class Price:
    """The price of a million tokens. So a cost is a whole number of millionths of the currency."""

    input: float = 0
    output: float = 0

    def of(self, prompt: int, output: int) -> int:
        """The cost of this many prompt and output tokens, rounded up."""
        return math.ceil(round(prompt * self.input + output * self.output, 6))

    def reply_for(self, money: int, prompt: int) -> int:
        """The longest reply that this much pays for, after the prompt."""
        left = money - self.of(prompt, 0)
        return int(left // self.output) if self.output else -1 if left < 0 else sys.maxsize


FREE = Price()


class Allowance(NamedTuple):
    """A limit on tokens and on money. None means no limit."""

    tokens: int | None = None
    cost: int | None = None  # in millionths

    @classmethod
    def of(cls, tokens: int | None, cost: float | None) -> "Allowance":
        """Makes an allowance from a cost in whole units of the currency."""
        return cls(tokens, round(cost * 1e6) if cost else None)


UNLIMITED = Allowance()


@dataclass(frozen=True)
class Timing:
    """A write's timers, in seconds from when it is asked for. 0 means never."""

    remind: float = 0
    escalate: float = 0
    expire: float = 0


@dataclass(frozen=True)
class Policy:
    """Who may approve a write, how many must, and how long they have."""

    approvers: tuple[str, ...] = ()
    quorum: int = 1
    self_approval: bool = True
    escalate_to: tuple[str, ...] = ()
    timing: Timing = Timing()
    frozen_by: str = ""
    is_in_doubt: bool = False  # the config has an error, so this may be out of date


NO_POLICY = Policy()
TERMINAL_POLICY = Policy(approvers=(TERMINAL,))


@dataclass(frozen=True)
class ToolCall:
    """A call to a tool, as a model asked for it."""

    tool: str
    arguments: str  # JSON, as it will be passed
    write: bool = False
    reference: str = ""  # the provider's id for the call
    schema: str = ""  # of a write, as JSON, to check a person's edit by
    timing: Timing = Timing()
    is_wrapped: bool = False  # the model asked for it through `call_tool`


@dataclass(frozen=True)
class Elicitation:
    """A question that an MCP server asks during a call."""

    key: str  # the server's name for it
    message: str
    schema: str  # of the answer, as JSON
    token: str | None = None  # the server's state, which goes back to it with the answer


@dataclass(frozen=True)
class Fault:
    """Why a tool call is not made."""

    code: ErrorCode
    text: str


@dataclass(frozen=True)
class AlertLink:
    """An http or https address that an alert gives."""

    kind: Literal["runbook", "source", "dashboard", "panel", "silence", "link"]
    url: str


@dataclass(frozen=True)
class Alert:
    """A notification from a monitoring system."""

    id: str
    title: str
    details: str = ""  # its description and labels
    status: Literal["firing", "repeated", "resolved"] = "firing"
    name: str = ""  # what alerts of its kind share, if that is not the title
    severity: str = ""  # in its sender's words, in lower case
    critical: bool = False
    began: float = 0
    values: str = ""  # the readings that set it off
    links: tuple[AlertLink, ...] = ()

    @property
    def is_firing(self) -> bool:
        return self.status != "resolved"


@dataclass(frozen=True)
class IncidentReport:
    """An incident's minutes, in structured form."""

    impact: str
    cause: str
    remedy: str
    ruled_out: tuple[str, ...] = ()
    follow_ups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Point:
    """One statement in the minutes, and the turn that it comes from."""

    text: str
    turn: int | None = None  # as people count them, from 1
    who: str = ""  # who dissents, or an action's owner as the meeting named them
    due: str = ""  # an action's, in ISO format


@dataclass(frozen=True)
class EarlierMinutes:
    """What agents are told of an earlier meeting."""

    conversation: str
    place: Place
    message: str  # that it was held under
    time: float
    topic: str
    text: str


@dataclass(frozen=True)
class Minutes:
    """A meeting's result, in structured form."""

    decision: Point
    reasons: tuple[Point, ...] = ()
    dissent: tuple[Point, ...] = ()
    open_questions: tuple[Point, ...] = ()
    actions: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Position:
    """One answer in a council, and the turns that gave it."""

    answer: str
    turns: tuple[int, ...]  # its holders' latest
    earlier: tuple[int, ...] = ()  # first drafts that a later turn has replaced


@dataclass(frozen=True)
class Vote:
    """A council's answers, the winner first."""

    positions: tuple[Position, ...]
    ungrouped: bool = False  # they could not be compared, so each wording counts on its own


def has_files(role: Role) -> bool:
    """Whether a role works on the meeting's files. If so, its code can use them too."""
    return any(tool in FILE_TOOLS for tool in role.all_tools)
