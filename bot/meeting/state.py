"""A meeting's state: all that its log adds up to."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any, get_args

from pydantic.alias_generators import to_snake

from bot.base_models import replace
from bot.meeting import events as e
from bot.meeting.state_items import (
    ToolExecution,
)
from bot.meeting.state_parts import (
    BlockedWrites,
    Comparisons,
    Critique,
    Files,
    History,
    Inbox,
    Incident,
    Offers,
    Part,
    Preparation,
    Results,
    Rules,
    Running,
    Spend,
    Turns,
    Variables,
)
from bot.meeting.values import (
    Person,
    Place,
    Turn,
)
from bot.spaces.templates import Space


@dataclass(frozen=True, kw_only=True)
class State:
    """A meeting as its log leaves it."""

    start: e.Started
    place: Place
    space: Space  # the one it started with, except for a cast from its task card
    task: str  # the topic, or what the task card made of it
    rounds: int  # planned
    round: int = 0
    minutes_due: bool = False
    paused: e.Paused | None = None
    closing: e.Closing | None = None
    ending: e.Ended | None = None
    aside: e.Ended | None = None  # the ending to go back to, once the questions are answered

    executions: tuple[ToolExecution, ...] = ()
    inherited_executions: int = 0  # how many of them a fork took over

    turns: Turns = Turns()
    history: History
    variables: Variables
    rules: Rules = Rules()
    preparation: Preparation = Preparation()
    critique: Critique
    inbox: Inbox = Inbox()
    blocked_writes: BlockedWrites = BlockedWrites()
    incident: Incident = Incident()
    comparisons: Comparisons = Comparisons()
    offers: Offers = Offers()
    files: Files = Files()
    results: Results = Results()
    running: Running = Running()
    spend: Spend = Spend()

    def updated(self, *parts: Part) -> "State":
        """A copy in which these replace the parts of the same types."""
        changes: dict[str, Any] = {_FIELDS[type(part)]: part for part in parts}
        return replace(self, **changes)

    @property
    def unfinished(self) -> list[ToolExecution]:
        return [execution for execution in self.executions if not execution.end]

    @property
    def payer(self) -> Person:
        """Whoever asked for what is now being done."""
        if self.inbox.explaining and self.explanations:
            return self.inbox.explaining.by
        if self.inbox.questions and (self.aside or self.is_answering):
            return self.inbox.questions[0].by
        return self.running.continued_by or self.start.by

    @property
    def explanations(self) -> list[int]:
        """The open turns that answer a question while a card waits."""
        return [turn for turn in self.turns.open if self.turns[turn].is_explanation]

    @property
    def is_answering(self) -> bool:
        """Whether the first of the questions has a turn that is open or held."""
        turns = (self.turns[turn] for turn in (*self.turns.open, *self.rules.held))
        return any(turn.cue == "answer" for turn in turns)

    @property
    def is_incident(self) -> bool:
        """Whether alerts opened the meeting, or a person began it with `mode: incident`."""
        return self.incident.opened is not None or self.space.mode == "incident"

    @property
    def is_held(self) -> bool:
        """Whether it is an incident whose meeting the cap has kept from starting."""
        ending = self.ending
        return bool(ending and (ending.reason, ending.cause) == ("stopped", "shared_cap"))

    @property
    def nobody_to_ask(self) -> bool:
        return bool(self.start.experiment) or (self.start.unattended and not self.place.in_chat)

    def original_name(self, speaker: str) -> str:
        """A role's name in the space, which a task card may have changed for this meeting."""
        cast = self.space.cast
        return self.start.space.cast[cast.index(speaker)] if speaker in cast else speaker

    def prose_rules(self, turn: Turn) -> list[int]:
        """The prose rules in force for a turn, the most important first."""
        prose = ((n, rule) for n, rule in enumerate(self.space.all_rules) if rule.type != "logic")
        return [n for n, rule in prose if not rule.when or n in turn.rules]

    def text(self, turn: int) -> str:
        """What was written in a turn."""
        return self.turns.spoken[turn].text

    def number(self, turn: int) -> int:
        """A turn's number as people count: among those that they saw, from 1."""
        return self.turns.said.index(turn) + 1

    def kept_turns(self, speaker: str | None = None) -> list[int]:
        """The turns of the rounds that were not rejected."""
        return [
            turn
            for turn in self.turns.said
            if turn not in self.critique.rejected
            and self.turns[turn].purpose == "speak"
            and speaker in (None, self.turns[turn].speaker)
        ]

    def has_unheard_reply(self) -> bool:
        """Whether a person has written since this round's first turn began."""
        items = reversed(self.history.items)
        later = takewhile(lambda item: item != e.TurnOpened(self.turns[self.turns.taken[0]]), items)
        return bool(self.turns.taken) and any(isinstance(item, e.Replied) for item in later)

    def drafts_of(self, speaker: str) -> tuple[int, ...]:
        """A speaker's drafts that are not shared yet."""
        turns = self.turns
        return tuple(sorted(turn for turn in turns.drafts if turns[turn].speaker == speaker))

    def writes_before(self, execution: ToolExecution) -> list[ToolExecution]:
        """The writes that the same reply asked for earlier."""
        ahead = execution.batch[: execution.batch.index(execution.id)]
        return [self.executions[other] for other in ahead if self.executions[other].call.write]

    def caller(self, execution: ToolExecution) -> str:
        """The agent who asked for a tool call."""
        return self.turns[execution.turn].speaker


_FIELDS = {kind: to_snake(kind.__name__) for kind in get_args(Part)}
