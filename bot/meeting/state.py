"""Where a meeting stands: all that its log adds up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from bot.meeting import events as e
from bot.meeting.values import Drift, Person, Place, Purpose, Reading, ToolCall, Turn
from bot.spaces.templates import Role, Space

RESULT_CHARACTERS = 8000  # of a tool's result, agents see this much

Phase = Literal["running", "posting", "reading", "paused", "approval", "card", "review", "ended"]


@dataclass(frozen=True)
class Progress:
    """How an open turn is getting on."""

    call: int | None = None
    tool_rounds: int = 0
    failures: int = 0
    retry: e.Retrying | None = None


@dataclass(frozen=True)
class Use:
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
    votes: tuple[e.Approved, ...] = ()
    cleared: bool = False
    reminders: int = 0
    escalated: bool = False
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
class TaskCard:
    task: str
    plan: str
    roles: tuple[Role, ...]
    settled: e.CardSettled | None = None


@dataclass(frozen=True)
class ToolRound:
    """A batch of uses enters the history whole: no provider allows a message in its midst."""

    uses: tuple[Use, ...]


Item = (
    e.TurnOpened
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
    | ToolRound
)


LASTING = e.Replied | e.Asked | e.Reviewed | e.Confirmed | e.Alerted  # outlives a summary


def characters(item: Item) -> int:
    """About how much of a prompt it takes."""
    match item:
        case e.Spoke(text=text) | e.Replied(text=text) | e.Asked(text=text) | e.Reviewed(note=text):
            return len(text)
        case e.Briefed(quotes=quotes):
            return sum(len(quote.text) for quote in quotes)
        case e.Alerted(alerts):
            return sum(len(alert.details) for alert in alerts)
        case ToolRound(uses):
            return sum(use.characters for use in uses)
    return 0


@dataclass(frozen=True)
class Spend:
    prompt: int = 0
    output: int = 0
    counted: int = 0  # of those two, by us
    billed: int = 0  # in millionths
    calls: int = 0
    in_flight: Mapping[int, e.Reserved] = field(default_factory=dict)
    lost: Mapping[int, e.Reserved] = field(default_factory=dict)
    ratios: Mapping[str, float] = field(default_factory=dict)  # billed to counted, by model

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
    uses: tuple[Use, ...] = ()
    inherited_uses: int = 0  # how many of them a fork took over
    askers: tuple[Person, ...] = ()  # who has asked for something since the start
    spend: Spend = Spend()
    brought: int = 0  # characters in the prompts that no agent wrote
    began: float = 0  # when its first call was made
    since: float = 0  # the same, since it was last taken up again
    continued_by: Person | None = None
    queued: e.Queued | None = None
    was_queued: bool = False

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
    def unfinished(self) -> list[Use]:
        return [use for use in self.uses if not use.end]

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
        if any(use.awaits_approval for use in self.uses):
            return "approval"
        if self.card_waits:
            return "card"
        return "review" if self.in_review and self.reviews[-1].referred else "running"

    def noting(self, item: Item, **changes: Any) -> "State":
        """With one more item in the history."""
        brought = self.brought + (0 if isinstance(item, e.Spoke) else characters(item))
        return replace(self, history=(*self.history, item), brought=brought, **changes)

    def text(self, turn: int) -> str:
        return self.spoken[turn].text

    def number(self, turn: int) -> int:
        """A turn's number as people count: among those that they saw, from 1."""
        return self.said.index(turn) + 1

    def standing(self, speaker: str | None = None) -> list[int]:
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

    def writes_before(self, use: Use) -> list[Use]:
        ahead = (self.uses[other] for other in use.batch[: use.batch.index(use.id)])
        return [other for other in ahead if other.call.write]

    def caller(self, use: Use) -> str:
        return self.turns[use.turn].speaker
