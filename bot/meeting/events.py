"""What can happen in a meeting.

These classes and fields are the stored format. `bot.storage.event_names` has each stored name.
A field called `use` holds the number of a tool call within its meeting.
"""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from bot.llm.messages import ProviderState
from bot.meeting.values import (
    FREE,
    UNLIMITED,
    Action,
    ActionStatus,
    Alert,
    Allowance,
    Cause,
    ChecklistStep,
    Drift,
    EarlierMinutes,
    Elicitation,
    ErrorCode,
    IncidentOutcome,
    IncidentReport,
    Minutes,
    Note,
    Outcome,
    Passage,
    Person,
    Place,
    Point,
    Price,
    Quote,
    Reading,
    Reason,
    ToolCall,
    Turn,
    Verdict,
    Vote,
)
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values, key_of

# The course of the meeting


@dataclass(frozen=True)
class Started:
    """The meeting has begun. This is the first event of every log."""

    place: Place
    by: Person
    topic: str
    space: Space  # a copy, with only the roles that take part
    reply_tokens: int  # the longest reply that any of its models may give
    variables: Values = field(default_factory=dict)
    model: str = ""  # what replaced the default model, in the terminal
    task: str = ""  # the id of the task whose variables and memory it uses
    own: tuple[str, ...] = ()  # variables that were given to this meeting, and stay its own
    seen: int = 0  # the version of the task's last change
    depth: int = 0  # how many triggers, one after another, led to it
    unattended: bool = False  # no critic's verdict and no task card is waited for
    experiment: str = ""  # then no write runs, and nobody at all is waited for
    budget: Allowance = UNLIMITED  # which the experiment's runs share
    time: float = 0  # as the agents are told it
    zone: str = "UTC"


@dataclass(frozen=True)
class RoundBegan:
    """A new round of turns has begun."""

    number: int


@dataclass(frozen=True)
class TimePassed:
    """The agents are told the time again."""

    time: float


@dataclass(frozen=True)
class TurnOpened:
    """Turns are numbered from 0, in the order of the log."""

    turn: Turn


@dataclass(frozen=True)
class Spoke:
    """A speaker has finished writing a turn."""

    turn: int
    text: str
    cut: bool = False
    held: bool = False  # until the rules have passed it


@dataclass(frozen=True)
class DraftChosen:
    """A draft becomes its speaker's turn. That speaker's other drafts are dropped."""

    turn: int


@dataclass(frozen=True)
class TurnDrifted:
    """A turn drifted, so its speaker is asked to write it again."""

    turn: int
    drift: Drift


@dataclass(frozen=True)
class Concluded:
    """The instructor or the chair says that the work is done."""


@dataclass(frozen=True)
class RemarkAdded:
    """A remark for people, which no agent sees."""

    text: str


@dataclass(frozen=True)
class Warned:
    """A tool or a model is not working as it should. Both people and agents are told."""

    text: str


@dataclass(frozen=True)
class Forked:
    """The events between `Started` and this one were copied from another conversation."""

    source: str
    at: int


@dataclass(frozen=True)
class Paused:
    """A person has paused the meeting."""

    by: Person


@dataclass(frozen=True)
class Resumed:
    """A person has resumed a paused meeting."""

    by: Person


@dataclass(frozen=True)
class Closing:
    """Nobody else speaks; only the minutes are left."""

    reason: Reason
    detail: str = ""
    cause: Cause | None = None


@dataclass(frozen=True)
class Ended:
    """The meeting is over, until someone reopens it."""

    reason: Reason
    detail: str = ""
    by: Person | None = None
    again: bool = False  # back to an earlier ending, after answering a question
    cause: Cause | None = None
    outcome: IncidentOutcome | None = None  # with `mode: incident`


@dataclass(frozen=True)
class Reopened:
    """A person has continued a meeting that had ended."""

    by: Person
    rounds: int  # how many are now planned, in all


# Structured replies


@dataclass(frozen=True)
class StructuredReplyRead:
    """Closes a turn with a structured reply. The events after it give its effects."""

    turn: int
    unreadable: str | None = None  # the reply, if it could not be parsed


@dataclass(frozen=True)
class TaskCardPrepared:
    """Part of a task card, from a model or from a person's edit."""

    task: str | None = None
    plan: str | None = None
    roles: tuple[Role, ...] | None = None


@dataclass(frozen=True)
class SpeakerCalled:
    """The chair asks someone to speak next."""

    speaker: str
    question: str = ""


@dataclass(frozen=True)
class Summarised:
    """Prompts now have this summary in place of the history before `upto`."""

    upto: int
    text: str


@dataclass(frozen=True)
class MinutesWritten:
    """The minutes are written: structured, or else as plain text."""

    shaped: Minutes | None = None
    text: str = ""
    cut_short: Reason | None = None
    uses: int = 0  # how many tool calls there had been
    report: IncidentReport | None = None
    time: float = 0  # an incident's timeline goes up to here
    vote: Vote | None = None  # a council's
    file_changes: int = 0  # how many there had been
    actions: tuple[Point, ...] = ()  # those that get a card, and are followed up


@dataclass(frozen=True)
class VotesCounted:
    """A council's answers have been counted after a round."""

    round: int
    vote: Vote


@dataclass(frozen=True)
class DisputesFound:
    """What the speakers disagree on after a round."""

    round: int
    points: tuple[str, ...] | None  # None: that could not be found out


# After the minutes


@dataclass(frozen=True)
class MinutesCorrected:
    """A person has corrected the minutes."""

    by: Person
    text: str
    whole: bool = False  # the text replaces the minutes, and is not a note above them


@dataclass(frozen=True)
class MinutesRecalled:
    """Earlier meetings bear on this one."""

    meetings: tuple[EarlierMinutes, ...]


@dataclass(frozen=True)
class ActionChanged:
    """A person has changed an action. What is None stays as it was."""

    number: int  # from 1
    by: Person
    status: ActionStatus | None = None
    owner: Person | None = None
    due: str | None = None


@dataclass(frozen=True)
class ActionFellDue:
    """An open action has reached its due date."""

    number: int
    owner: Person | None = None  # who is reminded


# Quick answers


@dataclass(frozen=True)
class MeetingProposed:
    """An assistant's turn proposes a meeting with this cast. It would cost about this much."""

    turn: int
    roles: tuple[Role, ...]
    tokens: int
    cost: int  # in millionths


@dataclass(frozen=True)
class Convened:
    """A person has started a meeting on an assistant's talk."""

    by: Person


# What people add


@dataclass(frozen=True)
class Replied:
    """A person has written in the thread."""

    by: Person
    text: str
    mention: bool = False  # addressed to us, and so a request


@dataclass(frozen=True)
class Asked:
    """A mention that gets one answer: after the end, while a card waits, or in an incident."""

    by: Person
    text: str
    role: str


@dataclass(frozen=True)
class ReadingWanted:
    """The thread or a message's attachments must be read before anyone speaks."""

    reading: Reading


@dataclass(frozen=True)
class ReadingFinished:
    """The thread or the attachments have been read."""

    reading: Reading
    quotes: tuple[Quote, ...] = ()
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class ImageDescribed:
    """An image has been put into words, for the models that can't see it."""

    image: str
    text: str


@dataclass(frozen=True)
class TaskCardWanted:
    """The task card waits for a person to start or edit it."""

    card: int


@dataclass(frozen=True)
class TaskCardAnswered:
    """A person has started or edited the task card."""

    by: Person
    edited: bool = False


# Critics


@dataclass(frozen=True)
class ReviewWanted:
    """These turns need a critic's verdict."""

    turns: tuple[int, ...]
    choosing: bool = False  # whether they are drafts of one turn


@dataclass(frozen=True)
class ReviewSentToPerson:
    """The review waits for a person."""

    review: int
    deadline: float | None = None


@dataclass(frozen=True)
class Reviewed:
    """A review is over."""

    by: Person | None  # None: nobody gave a verdict, and the note says why
    verdict: Verdict
    note: str = ""
    choice: int = 0  # which of the drafts, from 1


# Variables and capabilities


@dataclass(frozen=True)
class VariableSet:
    """A person or an agent has set a variable."""

    name: str
    value: JsonValue
    by: Person
    role: str = ""  # whose private variable it is
    version: int = 0  # among its task's changes; 0 if it is the meeting's own
    conversation: str = ""  # in which it was set
    depth: int = 0  # of that conversation
    time: float = 0

    @property
    def key(self) -> str:
        return key_of(self.name, self.role)


@dataclass(frozen=True)
class NotesRecalled:
    """Only that turn's speaker ever sees these notes."""

    turn: int
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class PassagesRetrieved:
    """Only that turn's speaker ever sees these passages."""

    turn: int
    passages: tuple[Passage, ...] = ()


@dataclass(frozen=True)
class ChecklistChanged:
    """The checklist has changed."""

    by: str
    steps: tuple[ChecklistStep, ...]
    first: bool = False


# Rules, each known by its place among the space's rules


@dataclass(frozen=True)
class RuleBroken:
    """A rule was broken: by a held turn, by a tool call or, with neither, by the state."""

    id: int
    rule: int
    why: str
    action: Action
    turn: int | None = None
    use: int | None = None

    @property
    def by_the_state(self) -> bool:
        return self.turn is None and self.use is None


@dataclass(frozen=True)
class RulingGiven:
    """A person has allowed or refused an exception to a rule."""

    breach: int
    by: Person | None  # None: no answer is needed any more
    allowed: bool


@dataclass(frozen=True)
class VariableChangeAllowed:
    """A call that sets a variable is about to take effect, so rules judge it no more."""

    use: int


@dataclass(frozen=True)
class RuleMetAgain:
    """A rule that the state broke no longer counts as broken."""

    rule: int


@dataclass(frozen=True)
class EvaluationFailed:
    """A CEL expression, such as a rule's, could not be evaluated."""

    subject: str
    why: str


@dataclass(frozen=True)
class SupervisorFinished:
    """The supervisor's check of a held turn is over."""

    turn: int


@dataclass(frozen=True)
class TurnReleased:
    """The rules have passed a held turn."""

    turn: int


@dataclass(frozen=True)
class TurnDropped:
    """The meeting closed before its supervisor could pass this turn."""

    turn: int


# Spend


@dataclass(frozen=True)
class Reserved:
    """Budget is set aside for a model call, before the call is made."""

    call: int
    turn: int
    model: str
    counted: int  # the prompt's size by our tokenizer
    prompt: int  # that, with a margin for the server's
    cap: int
    for_tool: str = ""  # the tool that makes the call, if it is not the turn's own
    price: Price = FREE
    time: float = 0
    payer: str = ""  # a person's id, if not the one who started the meeting

    @property
    def tokens(self) -> int:
        return self.prompt + self.cap

    @property
    def cost(self) -> int:
        return self.price.of(self.prompt, self.cap)

    def cost_of(self, bill: "Billed") -> int:
        """What the call cost in the end."""
        return self.price.of(bill.prompt, bill.output) if bill.cost is None else bill.cost


@dataclass(frozen=True)
class Queued:
    """The next call waits, because too many other calls or meetings are running."""

    why: str
    again: bool = False


@dataclass(frozen=True)
class Billed:
    """Replaces a reservation. A call that the server refused is billed nothing."""

    call: int
    prompt: int = 0
    output: int = 0
    counted: bool = False  # by us, as the server sent no usage
    cost: int | None = None  # if the reserved price does not give it, as with a cached prompt
    reasoning: int = 0  # the part of the output that nobody sees, if it is large


@dataclass(frozen=True)
class BillMissing:
    """Nobody knows what the call cost, so its whole reservation stays charged."""

    call: int


@dataclass(frozen=True)
class Retrying:
    """A model call has failed, and will be made again."""

    turn: int
    not_before: float
    why: str
    overloaded: bool = False  # such tries are counted separately, as more are allowed
    least: int = 0  # the reply needs a cap of at least this


@dataclass(frozen=True)
class FellBack:
    """A model is down. Its fallback takes its calls until the meeting ends."""

    entry: str  # its name under `models`
    fallback: str  # the name of the model that takes over
    why: str


# Tools


@dataclass(frozen=True)
class ToolsWanted:
    """A model's reply asks for these tool calls."""

    turn: int
    reason: str
    calls: tuple[ToolCall, ...]
    first: int  # the id of the first call; the others count up from it
    time: float
    provider_state: ProviderState | None = None


@dataclass(frozen=True)
class Approved:
    """A person has approved a write. `enough` says whether the quorum is now met."""

    use: int
    by: Person
    listed_as: str  # the entry among the approvers that covers this person
    enough: bool
    time: float = 0


@dataclass(frozen=True)
class ApprovalLapsed:
    """The policy changed between approval and write. Only these people's votes still count."""

    use: int
    kept: tuple[str, ...]


@dataclass(frozen=True)
class WriteBegan:
    """A write is about to run. It never runs again, even if no result follows."""

    use: int


@dataclass(frozen=True)
class ToolFinished:
    """A tool call is over: it ran, failed, or was not allowed to run."""

    use: int
    outcome: Outcome
    result: str = ""  # or a person's reason for denying it
    by: Person | None = None
    code: ErrorCode | None = None
    time: float | None = None  # when the result was fetched
    file: str = ""  # the name of a picture that it made
    files: tuple[str, ...] = ()  # the stored names of other files that it returned
    images: tuple[str, ...] = ()  # CONVERSATION/NAME of those that go into prompts


@dataclass(frozen=True)
class InputWanted:
    """A tool's server has a question for a person."""

    use: int
    number: int
    batch: int  # the first number among the questions that came together
    question: Elicitation
    is_held: bool  # whether the server keeps the call open; if not, it is called with the answers
    time: float


@dataclass(frozen=True)
class InputGiven:
    """A server's question is answered, declined or closed."""

    use: int
    number: int
    action: Literal["accept", "decline", "cancel"]
    content: str = ""  # JSON
    by: Person | None = None


@dataclass(frozen=True)
class FileWritten:
    """A tool call has changed one of the meeting's files."""

    use: int
    name: str
    text: str | None  # None: it was deleted


@dataclass(frozen=True)
class WriteReissued:
    """A person edits a write, or asks to run it again. It is a new call, with no approvals."""

    use: int
    new: int
    by: Person
    arguments: str
    time: float


@dataclass(frozen=True)
class Reminded:
    """The approvers are reminded of a write that waits."""

    use: int
    count: int


@dataclass(frozen=True)
class ApprovalEscalated:
    """Nobody has decided on a write in time, so more people are asked."""

    use: int


@dataclass(frozen=True)
class OutcomeChecked:
    """A person has checked whether a write with an unknown outcome worked."""

    use: int
    by: Person
    worked: bool

    @property
    def finding(self) -> str:
        return "it worked" if self.worked else "it did not work"


# Alerts and incidents


@dataclass(frozen=True)
class IncidentOpened:
    """The meeting is about a group of alerts, and has an incident's card."""

    time: float
    responders: tuple[str, ...] = ()
    escalate_to: tuple[str, ...] = ()
    escalate_seconds: float = 0


@dataclass(frozen=True)
class Alerted:
    """These alerts are new, have resolved, or have another severity."""

    alerts: tuple[Alert, ...]
    listed: bool = False  # in a storm, with no meeting of their own
    time: float = 0
    page: bool = False  # things are worse than the responders were told


@dataclass(frozen=True)
class AlertsRepeated:
    """Alerts were sent again, with nothing new."""

    title: str  # of the most severe
    count: int
    time: float
    page: bool = False


@dataclass(frozen=True)
class Acknowledged:
    """A person has taken the incident."""

    by: Person
    time: float


@dataclass(frozen=True)
class IncidentEscalated:
    """Nobody has acknowledged the incident in time."""

    time: float


@dataclass(frozen=True)
class RunbookRead:
    """An alert's runbook has been fetched, or could not be."""

    url: str
    text: str = ""
    failure: str = ""  # why it was not read


@dataclass(frozen=True)
class WaitBegan:
    """A write has run, and the metrics get time to move before it is verified."""

    until: float
    use: int


@dataclass(frozen=True)
class WaitEnded:
    """The time is up, the alerts have resolved, or a person wants the check now."""


@dataclass(frozen=True)
class RecoveryAssessed:
    """The verification after a write is over."""

    recovered: bool


@dataclass(frozen=True)
class PostmortemDrafted:
    """A person has asked for a draft of the postmortem, and this is its text."""

    by: Person
    text: str


@dataclass(frozen=True)
class ThreadWanted:
    """An alert's or a schedule's meeting needs a thread. No model is called until it has one."""

    responders: tuple[str, ...]
    headline: str


@dataclass(frozen=True)
class ThreadOpened:
    """The meeting that needed a thread now has this one."""

    thread: str


Event = (
    Started
    | RoundBegan
    | TimePassed
    | TurnOpened
    | Spoke
    | DraftChosen
    | TurnDrifted
    | Concluded
    | RemarkAdded
    | Warned
    | Forked
    | Paused
    | Resumed
    | Closing
    | Ended
    | Reopened
    | StructuredReplyRead
    | TaskCardPrepared
    | SpeakerCalled
    | Summarised
    | MinutesWritten
    | MinutesCorrected
    | MinutesRecalled
    | ActionChanged
    | ActionFellDue
    | VotesCounted
    | DisputesFound
    | MeetingProposed
    | Convened
    | Replied
    | Asked
    | ReadingWanted
    | ReadingFinished
    | ImageDescribed
    | TaskCardWanted
    | TaskCardAnswered
    | ReviewWanted
    | ReviewSentToPerson
    | Reviewed
    | VariableSet
    | NotesRecalled
    | PassagesRetrieved
    | ChecklistChanged
    | RuleBroken
    | RulingGiven
    | VariableChangeAllowed
    | RuleMetAgain
    | EvaluationFailed
    | SupervisorFinished
    | TurnReleased
    | TurnDropped
    | Reserved
    | Queued
    | Billed
    | BillMissing
    | Retrying
    | FellBack
    | ToolsWanted
    | Approved
    | ApprovalLapsed
    | WriteBegan
    | ToolFinished
    | FileWritten
    | InputWanted
    | InputGiven
    | WriteReissued
    | Reminded
    | ApprovalEscalated
    | OutcomeChecked
    | IncidentOpened
    | Alerted
    | AlertsRepeated
    | Acknowledged
    | IncidentEscalated
    | RunbookRead
    | WaitBegan
    | WaitEnded
    | RecoveryAssessed
    | PostmortemDrafted
    | ThreadWanted
    | ThreadOpened
)
