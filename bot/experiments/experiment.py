"""An experiment as it is stored, and the result of each of its runs."""

from typing import NamedTuple

from pydantic import Field

from bot.base_models import Frozen
from bot.experiments.factors import Factor
from bot.experiments.questions import Question
from bot.meeting.values import UNLIMITED, Allowance, Person, Place, Reason
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values
from bot.storage.tasks import Task, experiment_name
from bot.text import counted

MEETING, ONE_CALL, VOTE = "meeting", "one_call", "vote"
RIVALS = (ONE_CALL, VOTE)


class Cell(NamedTuple):
    """Which repeat, question and combination a run belongs to, each counted from 0."""

    repeat: int
    question: int
    combination: int


class Experiment(Frozen):
    """A planned experiment. It has its own copy of the space, so later edits don't affect it."""

    id: str
    place: Place
    by: Person
    began: float
    space: Space
    model: str = ""  # replaces the default model
    questions: tuple[Question, ...]  # without a baseline, its one topic
    baseline: bool = False
    fixed: tuple[Factor, ...] = ()  # each with one value
    factors: tuple[Factor, ...] = ()
    combinations: tuple[tuple[int, ...], ...]
    repeats: int = 1
    expressions: dict[str, str] = Field(default_factory=dict)
    judge: Role | None = None
    ranked_by: str
    lowest_first: bool = False
    jobs: int
    budget: Allowance = UNLIMITED

    @property
    def stored_name(self) -> str:
        return experiment_name(self.id)

    @property
    def size(self) -> int:
        """The total number of runs."""
        return self.repeats * len(self.questions) * len(self.combinations)

    @property
    def subject(self) -> str:
        return counted(len(self.questions), "question") if self.baseline else self.questions[0].text

    def cell(self, run: int) -> Cell:
        """Find a run's repeat, question and combination.

        Combinations take turns, so an experiment that is stopped early is still balanced.
        """
        rest, combination = divmod(run, len(self.combinations))
        return Cell(*divmod(rest, len(self.questions)), combination)

    def clone(self, run: int) -> Task:
        """Return the separate task in which this run takes place."""
        return Task.of(f"{self.stored_name}:{run + 1}", self.space)

    def variables(self, combination: int, reveal: bool = False) -> Values:
        """Return a combination's values by name. Private ones are hidden unless `reveal` is set."""
        chosen = zip(self.factors, self.combinations[combination], strict=True)
        return {factor.name: factor.shown(level, reveal) for factor, level in chosen}


class Arm(Frozen):
    """The result of one way of answering a question: the meeting, one call or the vote."""

    answer: str
    tokens: int
    conversations: tuple[str, ...]
    score: float | None = None  # 1 if right; if judged, its share of wins against the meeting


class Run(Frozen):
    """The stored result of one run."""

    number: int  # from 0
    conversation: str = ""  # none, if it failed before it began
    reason: Reason
    detail: str = ""
    counts: bool = True  # False if it failed, was stopped, or reached a shared cap
    measures: Values = Field(default_factory=dict)
    variables: Values = Field(default_factory=dict)  # the shared ones, at the end
    arms: dict[str, Arm] = Field(default_factory=dict)
