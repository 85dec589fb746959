"""What can happen in a meeting. These class and field names are the stored format."""

from dataclasses import dataclass, field

from bot.meeting.values import (
    Outcome,
    Person,
    Place,
    Quote,
    Reading,
    Reason,
    ToolCall,
    Turn,
    Verdict,
)
from bot.spaces.templates import Space
from bot.spaces.variables import Values

# The course of the meeting


@dataclass(frozen=True)
class Started:
    place: Place
    by: Person
    topic: str
    space: Space  # a copy, with only the seated roles
    reply_tokens: int  # the longest reply that any of its models may give
    variables: Values = field(default_factory=dict)


@dataclass(frozen=True)
class RoundBegan:
    number: int


@dataclass(frozen=True)
class TurnOpened:
    """Turns are numbered from 0, in the order of the log."""

    turn: Turn


@dataclass(frozen=True)
class Spoke:
    turn: int
    text: str
    cut: bool = False


@dataclass(frozen=True)
class Paused:
    by: Person


@dataclass(frozen=True)
class Resumed:
    by: Person


@dataclass(frozen=True)
class Closing:
    """Nobody else speaks; only the minutes are left."""

    reason: Reason


@dataclass(frozen=True)
class Ended:
    reason: Reason
    detail: str = ""
    by: Person | None = None
    again: bool = False  # back to an earlier ending, after answering a question


@dataclass(frozen=True)
class Reopened:
    by: Person
    rounds: int = 0  # how many are added to the plan


# What people add


@dataclass(frozen=True)
class Replied:
    by: Person
    text: str


@dataclass(frozen=True)
class Asked:
    """A question after the end, which gets one answer."""

    by: Person
    text: str
    role: str


@dataclass(frozen=True)
class ReadingWanted:
    reading: Reading


@dataclass(frozen=True)
class Briefed:
    reading: Reading
    quotes: tuple[Quote, ...] = ()
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReviewWanted:
    review: int


@dataclass(frozen=True)
class Reviewed:
    by: Person
    verdict: Verdict
    note: str = ""


# Spend


@dataclass(frozen=True)
class Reserved:
    call: int
    turn: int
    model: str
    counted: int  # the prompt's size by our tokenizer
    prompt: int  # that, with a margin for the server's
    cap: int


@dataclass(frozen=True)
class Billed:
    """Replaces a reservation. A call that the server refused is billed nothing."""

    call: int
    prompt: int = 0
    output: int = 0


@dataclass(frozen=True)
class Lost:
    """Nobody knows what the call cost, so its whole reservation stays charged."""

    call: int


@dataclass(frozen=True)
class Retrying:
    turn: int
    not_before: float
    why: str


# Tools


@dataclass(frozen=True)
class ToolsWanted:
    turn: int
    reason: str
    calls: tuple[ToolCall, ...]
    first: int  # the number of the first call's use; the others follow on


@dataclass(frozen=True)
class Approved:
    use: int
    by: Person
    listed_as: str  # the entry among the approvers that let this person in
    enough: bool


@dataclass(frozen=True)
class ApprovalLapsed:
    """The policy changed between approval and write. Only these people's votes still count."""

    use: int
    kept: tuple[str, ...]


@dataclass(frozen=True)
class WriteBegan:
    use: int


@dataclass(frozen=True)
class ToolFinished:
    use: int
    outcome: Outcome
    result: str = ""
    by: Person | None = None


Event = (
    Started
    | RoundBegan
    | TurnOpened
    | Spoke
    | Paused
    | Resumed
    | Closing
    | Ended
    | Reopened
    | Replied
    | Asked
    | ReadingWanted
    | Briefed
    | ReviewWanted
    | Reviewed
    | Reserved
    | Billed
    | Lost
    | Retrying
    | ToolsWanted
    | Approved
    | ApprovalLapsed
    | WriteBegan
    | ToolFinished
)
