"""What the state keeps of each open turn, tool call, review, breach and task card."""

from dataclasses import dataclass

from bot.base_models import replace
from bot.llm.messages import ProviderState
from bot.meeting import events as e
from bot.meeting.values import (
    ASK_PERSON,
    SET_PRIVATE,
    SET_VARIABLE,
    ActionStatus,
    Outcome,
    Person,
    ToolCall,
)
from bot.spaces.templates import Role

RESULT_CHARACTERS = 8000  # of a tool's result, agents see this much
ALERTS_CHARACTERS = 20_000  # many alerts are summed up in about this much
IMAGE_CHARACTERS = 6400  # an image takes about as many tokens as this much text


@dataclass(frozen=True)
class Progress:
    """The model call, retries and counts of an open turn."""

    call: int | None = None
    tool_rounds: int = 0
    failures: int = 0
    overloads: int = 0
    least: int = 0  # the smallest cap that is of use to its reply
    retry: e.Retrying | None = None
    retrieved: bool = False
    seen: int = 0  # the version of the task's variables in its last prompt


@dataclass(frozen=True)
class ServerInput:
    """A question from a tool's server, and its answer."""

    wanted: e.InputWanted
    given: e.InputGiven | None = None


@dataclass(frozen=True)
class ToolExecution:
    """A tool call, from the model's request to its result."""

    id: int
    turn: int
    batch: tuple[int, ...]  # the calls that one reply asked for, in the order in which they run
    call: ToolCall
    reason: str
    since: float
    askers: tuple[Person, ...]  # whose request it serves
    reissued: e.WriteReissued | None = None  # how it came about, if not from the model
    rerun: bool = False
    seen: int = 0  # the version of the task's variables that its caller knew
    provider_state: ProviderState | None = None  # of the reply that asked for it
    votes: tuple[e.Approved, ...] = ()
    cleared: bool = False
    reminders: int = 0
    escalated: bool = False
    passed: bool = False
    began: bool = False
    end: e.ToolFinished | None = None
    follow_up: e.OutcomeChecked | e.WriteReissued | None = None  # to an unknown outcome
    inputs: tuple[ServerInput, ...] = ()

    @property
    def may_have_run(self) -> bool:
        return self.began or (self.end is not None and self.end.outcome in ("ok", "unknown"))

    @property
    def outcome(self) -> Outcome | None:
        return self.end.outcome if self.end else None

    @property
    def is_unknown(self) -> bool:
        return self.end is not None and self.end.outcome == "unknown" and not self.follow_up

    @property
    def awaits_approval(self) -> bool:
        return self.call.write and not self.cleared and not self.end

    @property
    def awaits_input(self) -> bool:
        return not self.end and any(not each.given for each in self.inputs)

    @property
    def answers_to_send(self) -> tuple[ServerInput, ...]:
        """The answers to the server's last questions, if it has to be called again with them."""
        last = self.inputs[-1].wanted.batch if self.inputs else None
        return tuple(i for i in self.inputs if i.wanted.batch == last and not i.wanted.is_held)

    @property
    def is_question(self) -> bool:
        """Whether it is a call of `ask_person` that was not refused, and so has its own card."""
        return self.call.tool == ASK_PERSON and self.outcome != "error"

    @property
    def sets_a_variable(self) -> bool:
        return self.call.tool in (SET_VARIABLE, SET_PRIVATE)

    @property
    def public(self) -> "ToolExecution":
        """The call as others than its caller may see it: without a private variable's value."""
        if self.call.tool != SET_PRIVATE:
            return self
        end = self.end and replace(self.end, result="")
        return replace(self, call=replace(self.call, arguments="{}"), reason="", end=end)

    @property
    def characters(self) -> int:
        """About how much of a prompt it takes."""
        result = self.end.result if self.end else ""
        images = len(self.end.images) * IMAGE_CHARACTERS if self.end else 0
        return len(self.call.arguments) + min(len(result), RESULT_CHARACTERS) + images


@dataclass(frozen=True)
class Review:
    """One review of a round or of drafts, and its verdict."""

    round: int
    turns: tuple[int, ...]
    choosing: bool
    referred: e.ReviewSentToPerson | None = None
    verdict: e.Reviewed | None = None


@dataclass(frozen=True)
class Breach:
    """A broken rule, and a person's ruling on it, if any."""

    event: e.RuleBroken
    ruling: e.RulingGiven | None = None

    @property
    def id(self) -> int:
        return self.event.id

    @property
    def forbids(self) -> bool:
        refused = self.ruling is not None and not self.ruling.allowed
        return refused or self.event.action in ("retry", "block", "stop")


@dataclass(frozen=True)
class TaskCard:
    """The task, plan and cast that a person confirms before a role-play starts."""

    task: str
    plan: str
    roles: tuple[Role, ...]
    settled: e.TaskCardAnswered | None = None


@dataclass(frozen=True)
class ActionItem:
    """An action from the minutes, and what people have done about it."""

    number: int  # from 1
    text: str
    named: str  # the owner according to a model, who is never pinged for that
    due: str
    listed_at: float
    owner: Person | None = None  # who took it, or was given it by a person
    status: ActionStatus = "open"
    closed_by: Person | None = None
    reminded: bool = False


@dataclass(frozen=True)
class ToolRound:
    """One reply's tool calls, as one history item: providers allow no message between them."""

    uses: tuple[ToolExecution, ...]


Item = (
    e.TurnOpened
    | e.TimePassed
    | e.Spoke
    | e.TurnDrifted
    | e.SpeakerCalled
    | e.Replied
    | e.Asked
    | e.ReadingFinished
    | e.Reviewed
    | e.OutcomeChecked
    | e.Alerted
    | e.RunbookRead
    | e.Warned
    | e.VariableSet
    | e.NotesRecalled
    | e.PassagesRetrieved
    | e.ChecklistChanged
    | e.RuleBroken
    | e.VotesCounted
    | e.DisputesFound
    | e.MinutesRecalled
    | ToolRound
)


# What outlives a summary.
LASTING = (
    e.Replied
    | e.Asked
    | e.Reviewed
    | e.OutcomeChecked
    | e.VariableSet
    | e.ChecklistChanged
    | e.TimePassed
)


def characters(item: Item) -> int:
    """About how many characters of a prompt an item takes."""
    match item:
        case e.Spoke(text=text) | e.Replied(text=text) | e.Asked(text=text) | e.Reviewed(note=text):
            return len(text)
        case e.RunbookRead(text=text):
            return len(text)
        case e.ReadingFinished(quotes=quotes):
            return sum(IMAGE_CHARACTERS if quote.image else len(quote.text) for quote in quotes)
        case e.Alerted(alerts):
            return min(sum(len(alert.details) for alert in alerts), ALERTS_CHARACTERS)
        case (
            e.PassagesRetrieved(passages=parts)
            | e.NotesRecalled(notes=parts)
            | e.ChecklistChanged(steps=parts)
        ):
            return sum(len(part.text) for part in parts)
        case e.MinutesRecalled(meetings):
            return sum(len(each.topic) + len(each.text) for each in meetings)
        case e.VariableSet(value=value):
            return len(str(value))
        case ToolRound(uses):
            return sum(execution.characters for execution in uses)
    return 0
