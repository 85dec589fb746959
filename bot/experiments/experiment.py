"""An experiment as it is stored, and what each of its runs comes to."""

from typing import NamedTuple

from pydantic import Field

from bot.experiments.factors import Factor
from bot.experiments.questions import Question
from bot.frozen import Frozen
from bot.meeting.values import UNLIMITED, Allowance, Person, Place, Reason
from bot.spaces.templates import Role, Space
from bot.spaces.variables import Values
from bot.storage.tasks import Task, experiment_name
from bot.text import counted

MEETING, ONE_CALL, VOTE = "meeting", "one_call", "vote"
RIVALS = (ONE_CALL, VOTE)


class Cell(NamedTuple):
    repeat: int
    question: int
    combination: int


class Experiment(Frozen):
    """It holds its own copy of the space, so a later edit changes none of its runs."""

    id: str
    place: Place
    by: Person
    began: float
    space: Space
    model: str = ""  # the stand-in for the default model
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
        return self.repeats * len(self.questions) * len(self.combinations)

    @property
    def subject(self) -> str:
        return counted(len(self.questions), "question") if self.baseline else self.questions[0].text

    def cell(self, run: int) -> Cell:
        """Combinations take turns, so an experiment that is stopped early is still balanced."""
        rest, combination = divmod(run, len(self.combinations))
        return Cell(*divmod(rest, len(self.questions)), combination)

    def clone(self, run: int) -> Task:
        return Task.of(f"{experiment_name(self.id)}:{run + 1}", self.space)

    def variables(self, combination: int, reveal: bool = False) -> Values:
        """A private variable is shown by its value's place in the list."""
        chosen = zip(self.factors, self.combinations[combination], strict=True)
        return {factor.name: factor.shown(level, reveal) for factor, level in chosen}


class Arm(Frozen):
    """One way of answering a question."""

    answer: str
    tokens: int
    conversations: tuple[str, ...]
    score: float | None = None  # 1 if right; if judged, its share of wins against the meeting


class Run(Frozen):
    number: int  # from 0
    conversation: str = ""  # none, if it failed before it began
    reason: Reason
    detail: str = ""
    counts: bool = True  # not if it failed, was stopped, or met a cap that it shared
    measures: Values = Field(default_factory=dict)
    variables: Values = Field(default_factory=dict)  # the shared ones, at the end
    arms: dict[str, Arm] = Field(default_factory=dict)
