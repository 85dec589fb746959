"""Spaces, roles and rule sets, with every name already resolved."""

import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field
from pydantic_core import PydanticKnownError

from bot.base_models import UserWritten
from bot.errors import UserError
from bot.spaces.field_types import (
    ChatIds,
    Count,
    Expression,
    Money,
    Name,
    Names,
    Seconds,
    Sentences,
    Text,
)
from bot.spaces.variables import Values, Variable
from bot.text import named, normalize, shorten, suggest

if TYPE_CHECKING:
    from bot.meeting.modes.mode import Mode

MOST_ROUNDS = 10_000

Rounds = Annotated[Count, Field(le=MOST_ROUNDS)]
WaitSeconds = Annotated[float, Field(ge=0, le=86400)]
OnBreach = Literal["warn", "retry", "block", "ask", "stop"]


class Capability(UserWritten):
    """A prompt and a set of tools that several roles can share."""

    name: Name
    description: str = ""
    prompt: str = ""
    tools: Names = ()


class Role(UserWritten):
    """A participant in a meeting: its prompt, model, tools and private variables."""

    name: Name
    system_prompt: Text
    description: str = ""
    boundary: str = ""
    picture: Annotated[str, Field(pattern=r"^(https://\S+)?$")] = ""
    model: Text = "default"
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    tools: Names = ()
    capabilities: tuple[Capability, ...] = ()
    knowledge_bases: Names = ()
    variables: Values = Field(default_factory=dict)
    criteria: Sentences = ()

    @property
    def all_tools(self) -> tuple[str, ...]:
        return self.tools + tuple(tool for each in self.capabilities for tool in each.tools)


class Rule(UserWritten):
    """A rule for a meeting, written in prose or as a CEL expression."""

    name: str = ""
    description: str = ""
    type: Literal["natural_language", "logic"] = "natural_language"
    content: Expression
    priority: Count | None = None
    when: Expression = ""
    on_breach: OnBreach | None = None

    @property
    def action(self) -> OnBreach:
        """What happens on a breach. By default a logic rule blocks, and a prose rule warns."""
        return self.on_breach or ("block" if self.type == "logic" else "warn")

    @property
    def label(self) -> str:
        return f"the rule '{self.name or shorten(self.description or self.content, 40)}'"


class RuleSet(UserWritten):
    """A named group of rules that several spaces can share."""

    name: Name
    description: str = ""
    rules: tuple[Rule, ...]


class Limits(UserWritten):
    """The most that one meeting may use."""

    rounds: Rounds | None = None
    tokens: Count | None = None
    output_tokens: Count | None = None
    cost: Money | None = None
    seconds: Seconds | None = None


class Act(UserWritten):
    """A phase of a meeting, with its own goal, rounds and tools."""

    name: Name
    goal: str = ""
    rounds: Rounds = 1
    tools: Names | None = None  # None: whatever each role has
    writes: Annotated[int, Field(ge=0)] | None = None


class ReviewRules(UserWritten):
    """How a critic's review works: how many revisions, who may decide, and how long to wait."""

    revisions: Annotated[int, Field(ge=0, le=10)] = 2
    unreadable: Literal["person", "unreviewed"] = "person"
    people: ChatIds | None = None
    timeout_seconds: Seconds | None = None
    on_timeout: Literal["continue", "stop"] = "continue"


class AskPerson(UserWritten):
    """How often agents may put a question to people in one meeting, and how long they wait."""

    most: Annotated[int, Field(ge=1, le=20)] = 3
    timeout_seconds: Seconds = 3600


def _mode(name: str) -> "Mode":
    from bot.meeting.modes import MODES  # imported late, as a mode's own code needs `Space`

    if name not in MODES:
        raise PydanticKnownError("literal_error", {"expected": ", ".join(map(repr, MODES))})
    return MODES[name]


ModeName = Annotated[str, AfterValidator(lambda name: _mode(name) and name)]
Language = Literal["en", "zh"]


class Space(UserWritten):
    """The template of a meeting: its roles, mode, rules, variables and limits."""

    name: Name
    description: str = ""
    background: str = ""
    mode: ModeName = "sequential"
    roles: Annotated[tuple[Role, ...], Field(min_length=1)]
    rule_sets: tuple[RuleSet, ...] = ()
    shared_variables: dict[Text, Variable] = Field(default_factory=dict)
    critic: Role | Literal["human"] | None = None
    supervisor: Role | None = None
    candidates: Annotated[int, Field(ge=1, le=5)] = 1
    review: ReviewRules = ReviewRules()
    acts: tuple[Act, ...] = ()
    wait_seconds: WaitSeconds = 120  # with `mode: incident`: between a write and its check
    specify_task: bool = False
    plan_task: bool = False
    propose_cast: bool = False
    require_runs: bool = False
    propose_meetings: bool = False
    focus_on_disputes: bool = False
    ask_person: AskPerson = AskPerson()
    language: Language | None = None
    prompts: dict[Text, Text] = Field(default_factory=dict)
    until: Expression = ""
    minutes: bool = True
    recall: bool = True
    limits: Limits = Limits()
    channels: ChatIds | None = None

    @property
    def rounds(self) -> int:
        """The most rounds: the space's limit, or else the sum of its acts, or else a default."""
        usual = 12 if self.until else _mode(self.mode).usual_rounds
        return self.limits.rounds or sum(act.rounds for act in self.acts) or usual

    @property
    def is_open_ended(self) -> bool:
        """Whether the meeting is expected to end before it has used all its rounds."""
        return _mode(self.mode).is_open_ended or bool(self.until)

    @property
    def is_quick(self) -> bool:
        """Whether it gives one role's answer, and holds no meeting."""
        return _mode(self.mode).is_quick

    def act(self, round_number: int) -> Act | None:
        """Return the act that a round belongs to. Any extra rounds belong to the last act."""
        ends = itertools.accumulate(act.rounds for act in self.acts)
        later = (act for act, end in zip(self.acts, ends, strict=True) if round_number <= end)
        return next(later, self.acts[-1] if self.acts else None)

    @property
    def cast(self) -> list[str]:
        return [role.name for role in self.roles]

    @property
    def critic_role(self) -> Role | None:
        return self.critic if isinstance(self.critic, Role) else None

    @property
    def everyone(self) -> tuple[Role, ...]:
        """The roles, the critic and the supervisor."""
        return (*self.roles, *filter(None, [self.critic_role, self.supervisor]))

    @property
    def cast_problem(self) -> str | None:
        """A message if the number of roles does not suit the mode, or else None."""
        mode = _mode(self.mode)
        fits = mode.fewest_roles <= len(self.roles) <= mode.most_roles
        return None if fits else f"'{self.mode}' takes {mode.cast_needed}."

    @property
    def all_rules(self) -> list[Rule]:
        """Every rule, highest priority first. Equal ones keep their written order."""
        rules = (rule for rule_set in self.rule_sets for rule in rule_set.rules)
        return sorted(dict.fromkeys(rules), key=lambda rule: rule.priority or float("inf"))

    @property
    def rules(self) -> list[Rule]:
        """The prose rules that always apply, and so go in the system prompts."""
        return [rule for rule in self.all_rules if rule.type != "logic" and not rule.when]

    def role(self, name: str) -> Role | None:
        """Find a role, the critic or the supervisor by name."""
        return named(name, self.everyone, lambda role: role.name)

    def recast(self, changes: Callable[[Role], dict[str, Any]]) -> Self:
        """Return a copy with `changes` applied to each role, the critic and the supervisor."""
        changed = {role.name: role.model_copy(update=changes(role)) for role in self.everyone}
        return self.model_copy(
            update={
                "roles": tuple(changed[name] for name in self.cast),
                "critic": changed[self.critic_role.name] if self.critic_role else self.critic,
                "supervisor": self.supervisor and changed[self.supervisor.name],
            }
        )

    def with_cast(self, names: Sequence[str]) -> Self:
        """Return a copy with only the named roles, in their original order. No names keeps all."""
        for name in names:
            if not named(name, self.cast):
                raise UserError(f"'{self.name}' has no role '{name}'. {suggest(name, self.cast)}")
        wanted = set(map(normalize, names or self.cast))
        roles = tuple(role for role in self.roles if normalize(role.name) in wanted)
        smaller = self.model_copy(update={"roles": roles})
        if smaller.cast_problem:
            raise UserError(smaller.cast_problem)
        fixed = _mode(self.mode).fixed_role  # without it, another role would take its position
        if fixed is not None and roles[fixed] != self.roles[fixed]:
            raise UserError(f"'{self.name}' can't meet without {self.roles[fixed].name}.")
        return smaller
