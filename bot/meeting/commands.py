"""What people and workers can ask of a meeting. `decide` turns these into events."""

from dataclasses import dataclass, field

from bot.llm.messages import ProviderState
from bot.llm.retries import FailureKind
from bot.meeting.events import Billed, BillMissing, FellBack, RunbookRead, ThreadWanted, VariableSet
from bot.meeting.values import (
    FREE,
    NO_POLICY,
    ActionStatus,
    Alert,
    Cause,
    EarlierMinutes,
    Elicitation,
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
    """A person's message in the thread, with no mention."""

    by: Person
    text: str
    reading: Reading | None = None


@dataclass(frozen=True)
class Ask:
    """A mention, which becomes a reply or a question."""

    by: Person
    text: str
    reading: Reading | None = None


@dataclass(frozen=True)
class QuoteOutsider:
    """The words of someone outside the team, which agents get only as quoted material."""

    by: Person
    text: str
    reading: Reading | None = None


@dataclass(frozen=True)
class Pause:
    """Pauses a meeting."""

    by: Person


@dataclass(frozen=True)
class Resume:
    """Resumes a paused meeting."""

    by: Person


@dataclass(frozen=True)
class Stop:
    """Ends a meeting at once."""

    by: Person | None
    why: str = ""
    cause: Cause | None = None


@dataclass(frozen=True)
class Continue:
    """Reopens a meeting that has ended, or resumes a paused one."""

    by: Person
    rounds: int | None = None  # None: the planned rounds that are left, or else one more


@dataclass(frozen=True)
class CorrectMinutes:
    """Puts a person's note above the minutes."""

    by: Person
    text: str


@dataclass(frozen=True)
class ChangeAction:
    """Changes an action's status, owner or due date. With no number, that of the only open one."""

    by: Person
    number: int | None
    status: ActionStatus | None = None
    owner: Person | None = None
    due: str = ""  # as it was typed


@dataclass(frozen=True)
class Acknowledge:
    """Takes an incident, so that it is not escalated."""

    by: Person


@dataclass(frozen=True)
class Resolve:
    """Closes an incident whose sender never says that its alerts have resolved."""

    by: Person


@dataclass(frozen=True)
class StartHeldIncident:
    """Starts the meeting of an incident that came past the cap."""

    by: Person


@dataclass(frozen=True)
class CheckNow:
    """Ends the wait after a write, so that it is verified at once."""

    by: Person


@dataclass(frozen=True)
class DraftPostmortem:
    """Asks for a draft of an incident's postmortem."""

    by: Person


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
class DescribeImage:
    """Keeps the words for an image."""

    image: str
    text: str


@dataclass(frozen=True)
class FinishReading:
    """Supplies what was read from the thread and its attachments."""

    reading: Reading
    quotes: tuple[Quote, ...]
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class SyncVariables:
    """Passes on changes to the task's variables."""

    changes: tuple[VariableSet, ...]


@dataclass(frozen=True)
class RecallNotes:
    """Supplies notes from the memory of a turn's speaker."""

    turn: int
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class RecallMinutes:
    """Supplies the earlier meetings that bear on this one."""

    meetings: tuple[EarlierMinutes, ...]


@dataclass(frozen=True)
class AddPassages:
    """Supplies passages from knowledge bases for a turn."""

    turn: int
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class WriteChecklist:
    """Sets the steps of the checklist."""

    by: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class TickStep:
    """Marks a step of the checklist as done."""

    by: str
    step: int  # from 1


@dataclass(frozen=True)
class Reserve:
    """Asks for budget for a turn's next model call."""

    turn: int
    model: str
    counted: int
    cap: int
    history: int  # how long the history was when the prompt was written
    price: Price = FREE
    least: int = 0  # a smaller cap is of no use
    alone: bool = False  # it waits until no other call is in flight


@dataclass(frozen=True)
class QueueCall:
    """Reports that the next model call must wait for a free slot."""

    why: str


@dataclass(frozen=True)
class CapReached:
    """A cap that the meeting shares with others leaves too little for this turn."""

    turn: int
    reason: Reason
    why: str


@dataclass(frozen=True)
class AddRemark:
    """Adds a note for people, which no agent sees."""

    text: str


@dataclass(frozen=True)
class CallAnswered:
    """Reports a model's reply and its usage."""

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
    """Reports that a model call gave no reply."""

    call: int
    why: str
    refused: bool  # the server said no, or was never reached, so nothing is billed
    kind: FailureKind = "unavailable"
    retry_after: float | None = None
    fallback: FellBack | None = None  # the event that would switch to the fallback model


@dataclass(frozen=True)
class ShortenHistory:
    """This turn's prompt is near its model's context size, or past it."""

    turn: int
    must: bool


@dataclass(frozen=True)
class CheckDeadlines:
    """A deadline may have passed."""


@dataclass(frozen=True)
class BeginWrite:
    """Asks to run an approved write, under the policy that is now in force."""

    use: int
    policy: Policy


@dataclass(frozen=True)
class AllowVariableChange:
    """Asks the rules to let a call set its variable now."""

    use: int


@dataclass(frozen=True)
class FinishTool:
    """Reports a tool call's result."""

    use: int
    outcome: Outcome
    result: str
    code: ErrorCode | None = None
    file: str = ""
    written: dict[str, str | None] = field(default_factory=dict)  # the files that it changed
    files: tuple[str, ...] = ()
    images: tuple[str, ...] = ()


@dataclass(frozen=True)
class AskForServer:
    """Put the questions of a tool's server to people."""

    use: int
    questions: tuple[Elicitation, ...]
    is_held: bool = False


@dataclass(frozen=True)
class ReserveForTool:
    """Asks for budget for a tool's own model call."""

    turn: int
    tool: str
    model: str
    price: Price
    prompt: int
    cap: int


@dataclass(frozen=True)
class BillForTool:
    """Reports the cost of a tool's own model call."""

    end: Billed | BillMissing


@dataclass(frozen=True)
class NoteAlerts:
    """Passes on alerts that belong to this meeting."""

    alerts: tuple[Alert, ...]
    note_repeats: bool = True  # whether to say that they still fire, if nothing is new


@dataclass(frozen=True)
class NoteRunbook:
    """Reports what came of reading a runbook."""

    read: RunbookRead


@dataclass(frozen=True)
class Warn:
    """Tells people and agents that a tool or a model is not working as it should."""

    text: str


@dataclass(frozen=True)
class AskForThread:
    """Asks for a new thread, because an alert's thread is gone."""

    wanted: ThreadWanted


@dataclass(frozen=True)
class SetThread:
    """Reports the thread in which the meeting was posted."""

    thread: str


@dataclass(frozen=True)
class Fail:
    """Ends the meeting as failed."""

    why: str


@dataclass(frozen=True)
class TakeOver:
    """Reports that a worker takes over. Calls in flight belonged to a worker that is gone."""


Command = (
    Reply
    | Ask
    | Pause
    | Resume
    | Stop
    | Continue
    | CorrectMinutes
    | ChangeAction
    | Acknowledge
    | Resolve
    | StartHeldIncident
    | CheckNow
    | DraftPostmortem
    | Respond
    | FinishReading
    | DescribeImage
    | QuoteOutsider
    | Reserve
    | QueueCall
    | CapReached
    | AddRemark
    | SyncVariables
    | RecallNotes
    | RecallMinutes
    | AddPassages
    | WriteChecklist
    | TickStep
    | CallAnswered
    | CallFailed
    | ShortenHistory
    | CheckDeadlines
    | BeginWrite
    | AllowVariableChange
    | FinishTool
    | AskForServer
    | ReserveForTool
    | BillForTool
    | NoteAlerts
    | NoteRunbook
    | Warn
    | AskForThread
    | SetThread
    | Fail
    | TakeOver
)
