"""Where a meeting stands: all that its log adds up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bot.meeting import events as e
from bot.meeting.values import Place, Reading, Reason, ToolCall, Turn
from bot.spaces.templates import Space

Phase = Literal["running", "reading", "paused", "approval", "review", "ended"]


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
    batch: range  # the uses that the same reply asked for
    call: ToolCall
    reason: str
    votes: tuple[e.Approved, ...] = ()
    cleared: bool = False
    began: bool = False
    end: e.ToolFinished | None = None

    @property
    def awaits_approval(self) -> bool:
        return self.call.write and not self.cleared and not self.end


@dataclass(frozen=True)
class Review:
    round: int
    verdict: e.Reviewed | None = None


@dataclass(frozen=True)
class ToolRound:
    """A batch of uses enters the history whole: no provider allows a message in its midst."""

    uses: tuple[Use, ...]


Item = e.TurnOpened | e.Spoke | e.Replied | e.Asked | e.Briefed | e.Reviewed | ToolRound


@dataclass(frozen=True)
class Spend:
    prompt: int = 0
    output: int = 0
    calls: int = 0
    in_flight: Mapping[int, e.Reserved] = field(default_factory=dict)
    lost: Mapping[int, e.Reserved] = field(default_factory=dict)
    ratios: Mapping[str, float] = field(default_factory=dict)  # billed to counted, by model

    @property
    def unconfirmed(self) -> int:
        return sum(call.prompt + call.cap for call in self.lost.values())

    @property
    def tokens(self) -> int:
        return self.prompt + self.output + self.unconfirmed


@dataclass(frozen=True)
class State:
    start: e.Started
    rounds: int  # planned
    round: int = 0
    turns: tuple[Turn, ...] = ()
    open: Mapping[int, Progress] = field(default_factory=dict)
    taken: tuple[int, ...] = ()  # the turns finished in this attempt at the round
    history: tuple[Item, ...] = ()
    uses: tuple[Use, ...] = ()
    reviews: tuple[Review, ...] = ()
    in_review: bool = False
    accepted: bool = False  # whether the critic has passed this round
    critic_left: bool = False
    unread: tuple[Reading, ...] = ()
    questions: tuple[e.Asked, ...] = ()
    extra_turns: int = 0  # asked for by people, beyond the planned rounds
    minutes_due: bool = False
    spend: Spend = Spend()
    paused: e.Paused | None = None
    closing: Reason | None = None
    ending: e.Ended | None = None
    aside: e.Ended | None = None  # the ending to go back to, once the questions are answered

    @property
    def space(self) -> Space:
        return self.start.space

    @property
    def place(self) -> Place:
        return self.start.place

    @property
    def unfinished(self) -> list[Use]:
        return [use for use in self.uses if not use.end]

    @property
    def phase(self) -> Phase:
        if self.ending:
            return "ended"
        if self.paused:
            return "paused"
        if self.unread:
            return "reading"
        if any(use.awaits_approval for use in self.uses):
            return "approval"
        return "review" if self.in_review else "running"

    def caller(self, use: Use) -> str:
        return self.turns[use.turn].speaker
