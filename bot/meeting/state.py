"""Where a meeting stands: all that its log adds up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from bot.frozen import replace
from bot.llm.messages import ProviderState
from bot.meeting import events as e
from bot.meeting.values import (
    SET_PRIVATE,
    SET_VARIABLE,
    ChecklistStep,
    Drift,
    Person,
    Place,
    Purpose,
    Reading,
    ToolCall,
    Turn,
)
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values

RESULT_CHARACTERS = 8000  # of a tool's result, agents see this much

Phase = Literal[
    "running", "posting", "reading", "paused", "ruling", "approval", "card", "review", "ended"
]


@dataclass(frozen=True)
class Progress:
    """How an open turn is getting on."""

    call: int | None = None
    tool_rounds: int = 0
    failures: int = 0
    overloads: int = 0
    least: int = 0  # the smallest cap that is of use to its reply
    retry: e.Retrying | None = None
    retrieved: bool = False
    seen: int = 0  # the version of the task's variables in its last prompt


@dataclass(frozen=True)
class ToolExecution:
    """A tool call, from the model's request to its result."""

    id: int
    turn: int
    batch: tuple[int, ...]  # the uses that one reply asked for, in the order in which they run
    call: ToolCall
    reason: str
    since: float
    askers: tuple[Person, ...]  # whose request it serves
    reissued: e.Reissued | None = None  # how it came about, if not from the model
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
    follow_up: e.Confirmed | e.Reissued | None = None  # to an unknown outcome

    @property
    def may_have_run(self) -> bool:
        return self.began or (self.end is not None and self.end.outcome in ("ok", "unknown"))

    @property
    def is_unknown(self) -> bool:
        return self.end is not None and self.end.outcome == "unknown" and not self.follow_up

    @property
    def awaits_approval(self) -> bool:
        return self.call.write and not self.cleared and not self.end

    @property
    def sets_a_variable(self) -> bool:
        return self.call.tool in (SET_VARIABLE, SET_PRIVATE)

    @property
    def public(self) -> "ToolExecution":
        """As anyone but its caller may see it."""
        if self.call.tool != SET_PRIVATE:
            return self
        end = self.end and replace(self.end, result="")
        return replace(self, call=replace(self.call, arguments="{}"), reason="", end=end)

    @property
    def characters(self) -> int:
        """About how much of a prompt it takes."""
        result = self.end.result if self.end else ""
        return len(self.call.arguments) + min(len(result), RESULT_CHARACTERS)


@dataclass(frozen=True)
class Review:
    round: int
    turns: tuple[int, ...]
    choosing: bool
    referred: e.Referred | None = None
    verdict: e.Reviewed | None = None


@dataclass(frozen=True)
class Breach:
    event: e.Breached
    ruling: e.Ruled | None = None

    @property
    def id(self) -> int:
        return self.event.id

    @property
    def forbids(self) -> bool:
        refused = self.ruling is not None and not self.ruling.allowed
        return refused or self.event.action in ("retry", "block", "stop")


@dataclass(frozen=True)
class TaskCard:
    task: str
    plan: str
    roles: tuple[Role, ...]
    settled: e.CardSettled | None = None


@dataclass(frozen=True)
class ToolRound:
    """A batch of uses enters the history whole: no provider allows a message in its midst."""

    uses: tuple[ToolExecution, ...]


Item = (
    e.TurnOpened
    | e.TimePassed
    | e.Spoke
    | e.Nudged
    | e.Called
    | e.Replied
    | e.Asked
    | e.Briefed
    | e.Reviewed
    | e.Confirmed
    | e.Alerted
    | e.Warned
    | e.VariableSet
    | e.Recalled
    | e.Retrieved
    | e.Planned
    | e.Breached
    | ToolRound
)


# What outlives a summary.
LASTING = (
    e.Replied
    | e.Asked
    | e.Reviewed
    | e.Confirmed
    | e.Alerted
    | e.VariableSet
    | e.Planned
    | e.TimePassed
)


def characters(item: Item) -> int:
    """About how much of a prompt it takes."""
    match item:
        case e.Spoke(text=text) | e.Replied(text=text) | e.Asked(text=text) | e.Reviewed(note=text):
            return len(text)
        case e.Briefed(quotes=quotes):
            return sum(len(quote.text) for quote in quotes)
        case e.Alerted(alerts):
            return sum(len(alert.details) for alert in alerts)
        case e.Retrieved(passages=parts) | e.Recalled(notes=parts) | e.Planned(steps=parts):
            return sum(len(part.text) for part in parts)
        case e.VariableSet(value=value):
            return len(str(value))
        case ToolRound(uses):
            return sum(execution.characters for execution in uses)
    return 0


class PromptSize(NamedTuple):
    """A prompt's tokens, by our tokenizer and by the server's."""

    counted: int
    billed: int


@dataclass(frozen=True)
class Spend:
    prompt: int = 0
    output: int = 0
    counted: int = 0  # of those two, by us
    billed: int = 0  # in millionths
    calls: int = 0
    in_flight: Mapping[int, e.Reserved] = field(default_factory=dict)
    lost: Mapping[int, e.Reserved] = field(default_factory=dict)
    last_prompts: Mapping[str, PromptSize] = field(default_factory=dict)  # by model
    reasoning: Mapping[str, int] = field(default_factory=dict)  # the most in a reply, by model

    @property
    def tokens(self) -> int:
        return self.prompt + self.output + self._lost

    @property
    def cost(self) -> int:
        return self.billed + sum(call.cost for call in self.lost.values())

    @property
    def unconfirmed(self) -> int:
        """The part of the total that no server's bill stands behind."""
        return self.counted + self._lost

    @property
    def _lost(self) -> int:
        return sum(call.tokens for call in self.lost.values())


@dataclass(frozen=True)
class State:
    start: e.Started
    place: Place
    space: Space  # the one it started with, but for a cast from its task card
    task: str  # the topic, or what the task card made of it
    rounds: int  # planned
    round: int = 0

    turns: tuple[Turn, ...] = ()
    open: Mapping[int, Progress] = field(default_factory=dict)
    spoken: Mapping[int, e.Spoke] = field(default_factory=dict)
    drafts: tuple[int, ...] = ()  # written, and not shared yet
    said: tuple[int, ...] = ()  # the turns that people saw, in order
    taken: tuple[int, ...] = ()  # those of this round that stand
    called: str | None = None  # whom the chair gave the floor
    concluded: bool = False

    history: tuple[Item, ...] = ()
    summary: e.Summarised | None = None
    uses: tuple[ToolExecution, ...] = ()
    inherited_uses: int = 0  # how many of them a fork took over
    askers: tuple[Person, ...] = ()  # who has asked for something since the start
    spend: Spend = Spend()
    brought: int = 0  # characters in the prompts that no agent wrote
    began: float = 0  # when its first call was made
    since: float = 0  # the same, since it was last taken up again
    continued_by: Person | None = None
    queued: e.Queued | None = None
    was_queued: bool = False
    models_down: frozenset[str] = frozenset()  # by their names under `models`
    time_told: float = 0

    variables: Values = field(default_factory=dict)  # the shared ones
    private: Mapping[str, Values] = field(default_factory=dict)  # by seat
    seen: int = 0  # the version of the last change that it has heard of from its task
    checklist: tuple[ChecklistStep, ...] = ()

    held: tuple[int, ...] = ()  # written, and not passed by the rules yet
    supervised: frozenset[int] = frozenset()
    withheld: frozenset[int] = frozenset()  # which nobody but their speaker ever sees
    retries: Mapping[str, int] = field(default_factory=dict)  # of each speaker's present go
    breaches: tuple[Breach, ...] = ()
    broken: frozenset[int] = frozenset()  # the rules that the state is known to break
    faults: frozenset[e.Unevaluable] = frozenset()
    doomed: e.Breached | None = None  # a breach that is about to end the meeting

    plan: str = ""
    prepared: frozenset[Purpose] = frozenset()
    cards: tuple[TaskCard, ...] = ()
    card_waits: bool = False

    reviews: tuple[Review, ...] = ()
    in_review: bool = False
    accepted: bool = False  # whether the critic is done with this round
    critic_left: bool = False
    rejected: frozenset[int] = frozenset()
    revising: tuple[int, ...] = ()  # the rejected turns that are being written again
    revisions: int = 0  # of the work now under review
    nudges: tuple[Drift, ...] = ()
    unreadable: int = 0  # clerks' replies in a row

    thread_wanted: e.ThreadWanted | None = None
    alerts: Mapping[str, str] = field(default_factory=dict)  # id -> status
    unread: tuple[Reading, ...] = ()
    questions: tuple[e.Asked, ...] = ()
    extra_turns: int = 0  # beyond the planned rounds
    minutes_due: bool = False
    paused: e.Paused | None = None
    closing: e.Closing | None = None
    ending: e.Ended | None = None
    aside: e.Ended | None = None  # the ending to go back to, once the questions are answered

    @property
    def unfinished(self) -> list[ToolExecution]:
        return [execution for execution in self.uses if not execution.end]

    @property
    def asks(self) -> list[Breach]:
        return [each for each in self.breaches if each.event.action == "ask" and not each.ruling]

    @property
    def payer(self) -> Person:
        """Whoever asked for what is now being done."""
        return self.questions[0].by if self.questions else self.continued_by or self.start.by

    @property
    def nobody_to_ask(self) -> bool:
        return bool(self.start.experiment) or (self.start.unattended and not self.place.in_chat)

    @property
    def phase(self) -> Phase:
        if self.ending:
            return "ended"
        if self.paused:
            return "paused"
        if self.thread_wanted:
            return "posting"
        if self.unread:
            return "reading"
        if self.asks:
            return "ruling"
        if any(execution.awaits_approval for execution in self.uses):
            return "approval"
        if self.card_waits:
            return "card"
        return "review" if self.in_review and self.reviews[-1].referred else "running"

    def noting(self, item: Item, **changes: Any) -> "State":
        """With one more item in the history."""
        brought = self.brought + (0 if isinstance(item, e.Spoke) else characters(item))
        return replace(self, history=(*self.history, item), brought=brought, **changes)

    def seat(self, speaker: str) -> str:
        """A role's name in the task, which a task card may have changed for this meeting."""
        cast = self.space.cast
        return self.start.space.cast[cast.index(speaker)] if speaker in cast else speaker

    def prose_rules(self, turn: Turn) -> list[int]:
        """Those in force for a turn, the most important first."""
        rules = enumerate(self.space.all_rules)
        return [
            n for n, rule in rules if rule.type != "logic" and (not rule.when or n in turn.rules)
        ]

    def text(self, turn: int) -> str:
        return self.spoken[turn].text

    def number(self, turn: int) -> int:
        """A turn's number as people count: among those that they saw, from 1."""
        return self.said.index(turn) + 1

    def kept_turns(self, speaker: str | None = None) -> list[int]:
        """The turns of the rounds that no critic or guard has rejected."""
        return [
            turn
            for turn in self.said
            if turn not in self.rejected
            and self.turns[turn].purpose == "speak"
            and speaker in (None, self.turns[turn].speaker)
        ]

    def drafts_of(self, speaker: str) -> tuple[int, ...]:
        return tuple(sorted(turn for turn in self.drafts if self.turns[turn].speaker == speaker))

    def writes_before(self, execution: ToolExecution) -> list[ToolExecution]:
        ahead = (
            self.uses[other] for other in execution.batch[: execution.batch.index(execution.id)]
        )
        return [other for other in ahead if other.call.write]

    def caller(self, execution: ToolExecution) -> str:
        return self.turns[execution.turn].speaker
