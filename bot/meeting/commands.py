"""What people and workers can ask of a meeting. `decide` says what comes of it."""

from dataclasses import dataclass, field

from bot.llm.messages import ProviderState
from bot.llm.retries import FailureKind
from bot.meeting.events import Billed, FellBack, Lost, ThreadWanted, VariableSet
from bot.meeting.values import (
    FREE,
    NO_POLICY,
    Alert,
    Cause,
    ErrorCode,
    Fault,
    Note,
    Outcome,
    Passage,
    Person,
    Policy,
    Price,
    Quote,
    Reading,
    Reason,
    ToolCall,
)

# From people


@dataclass(frozen=True)
class Reply:
    by: Person
    text: str
    reading: Reading | None = None


@dataclass(frozen=True)
class Ask:
    """A mention: a reply while the meeting runs, and a question once it has ended."""

    by: Person
    text: str
    reading: Reading | None = None


@dataclass(frozen=True)
class Pause:
    by: Person


@dataclass(frozen=True)
class Resume:
    by: Person


@dataclass(frozen=True)
class Stop:
    by: Person | None
    why: str = ""
    cause: Cause | None = None


@dataclass(frozen=True)
class Continue:
    by: Person
    rounds: int | None = None  # None: those left unplayed, or else one more


@dataclass(frozen=True)
class Responder:
    """Who answers a request, with their groups and the policy as both are at that moment."""

    by: Person
    policy: Policy = NO_POLICY
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Respond:
    """A person's answer to a `Request`."""

    choice: str  # its code, which also names the kind of request
    number: int
    responder: Responder
    fields: dict[str, str] = field(default_factory=dict)  # what they typed in its form


# From workers


@dataclass(frozen=True)
class Brief:
    reading: Reading
    quotes: tuple[Quote, ...]
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Hear:
    changes: tuple[VariableSet, ...]


@dataclass(frozen=True)
class Recall:
    turn: int
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Retrieve:
    turn: int
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class WriteChecklist:
    by: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class TickStep:
    by: str
    step: int  # from 1


@dataclass(frozen=True)
class Reserve:
    turn: int
    model: str
    counted: int
    cap: int
    history: int  # how long the history was when the prompt was written
    price: Price = FREE
    least: int = 0  # a smaller cap is of no use
    alone: bool = False  # it waits until no other call is in flight


@dataclass(frozen=True)
class Queue:
    why: str


@dataclass(frozen=True)
class RunOut:
    """A cap that the meeting shares with others leaves too little for this turn."""

    turn: int
    reason: Reason
    why: str


@dataclass(frozen=True)
class Remark:
    text: str


@dataclass(frozen=True)
class Answer:
    call: int
    prompt: int
    output: int
    text: str
    cut: bool = False
    calls: tuple[ToolCall, ...] = ()
    faults: dict[int, Fault] = field(default_factory=dict)  # why these tool calls can't be made
    counted: bool = False
    cost: int | None = None
    reasoning: int = 0  # tokens of the output that nobody sees
    provider_state: ProviderState | None = None
    highest_cap: int = 0  # that the model's settings allow
    failure: str = ""  # why the reply can't be used, such as a content filter


@dataclass(frozen=True)
class CallFailed:
    call: int
    why: str
    refused: bool  # the server said no, or was never reached, so nothing is billed
    kind: FailureKind = "unavailable"
    retry_after: float | None = None
    fallback: FellBack | None = None  # what may be done about it


@dataclass(frozen=True)
class MakeRoom:
    """This turn's prompt is near its model's context size, or past it."""

    turn: int
    must: bool


@dataclass(frozen=True)
class Tick:
    """A deadline may have passed."""


@dataclass(frozen=True)
class BeginWrite:
    use: int
    policy: Policy


@dataclass(frozen=True)
class Pass:
    use: int


@dataclass(frozen=True)
class FinishTool:
    use: int
    outcome: Outcome
    result: str
    code: ErrorCode | None = None
    file: str = ""


@dataclass(frozen=True)
class ReserveForTool:
    turn: int
    tool: str
    model: str
    price: Price
    prompt: int
    cap: int


@dataclass(frozen=True)
class SettleTool:
    end: Billed | Lost


@dataclass(frozen=True)
class NoteAlerts:
    alerts: tuple[Alert, ...]
    listed: bool


@dataclass(frozen=True)
class Warn:
    text: str


@dataclass(frozen=True)
class FindThread:
    """An alert's thread is gone, so its news needs another."""

    wanted: ThreadWanted


@dataclass(frozen=True)
class PlaceIn:
    thread: str


@dataclass(frozen=True)
class Fail:
    why: str


@dataclass(frozen=True)
class Recover:
    """A worker takes the meeting up. Whatever is in flight belonged to one that is gone."""


Command = (
    Reply
    | Ask
    | Pause
    | Resume
    | Stop
    | Continue
    | Respond
    | Brief
    | Reserve
    | Queue
    | RunOut
    | Remark
    | Hear
    | Recall
    | Retrieve
    | WriteChecklist
    | TickStep
    | Answer
    | CallFailed
    | MakeRoom
    | Tick
    | BeginWrite
    | Pass
    | FinishTool
    | ReserveForTool
    | SettleTool
    | NoteAlerts
    | Warn
    | FindThread
    | PlaceIn
    | Fail
    | Recover
)
