"""Spaces, roles and rule sets, with every name already resolved."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bot.errors import Mistake
from bot.frozen import Written
from bot.spaces.variables import Values, Variable
from bot.text import fold, named, suggest


def _listed(value: Any) -> Any:
    """One name needs no brackets, but several do."""
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write several as a list: [{value}]")
    return [value] if isinstance(value, str) else value


def _chat_id(written: str) -> str:
    if not re.fullmatch(r"slack:[A-Z][A-Z0-9_]*|discord:\d+", written):
        raise ValueError(
            f"'{written}' is not an id. Write the platform and the id, not a name, "
            "as in slack:U012AB3CD or discord:80351110224678912"
        )
    return written


Text = Annotated[str, Field(min_length=1)]
Name = Annotated[Text, Field(max_length=70), AfterValidator(lambda name: " ".join(name.split()))]
Names = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
ChatId = Annotated[str, AfterValidator(_chat_id)]
ChatIds = Annotated[tuple[ChatId, ...], BeforeValidator(_listed)]
Count = Annotated[int, Field(ge=1)]


class Role(Written):
    name: Name
    system_prompt: Text
    description: str = ""
    boundary: str = ""
    picture: Annotated[str, Field(pattern=r"^(https://\S+)?$")] = ""
    model: Text = "default"
    tools: Names = ()
    variables: Values = Field(default_factory=dict)


class Rule(Written):
    name: str = ""
    description: str = ""
    type: Literal["natural_language"] = "natural_language"
    content: Text
    priority: Count | None = None


class RuleSet(Written):
    name: Name
    description: str = ""
    rules: tuple[Rule, ...]


class Limits(Written):
    rounds: Count | None = None
    tokens: Count | None = None
    output_tokens: Count | None = None


class Space(Written):
    name: Name
    description: str = ""
    background: str = ""
    mode: Literal["sequential"] = "sequential"
    roles: Annotated[tuple[Role, ...], Field(min_length=1)]
    rule_sets: tuple[RuleSet, ...] = ()
    shared_variables: dict[Text, Variable] = Field(default_factory=dict)
    critic: Literal["human"] | None = None
    minutes: bool = True
    limits: Limits = Limits()
    channels: ChatIds | None = None

    @model_validator(mode="after")
    def _roles_differ(self) -> Self:
        names = [fold(role.name) for role in self.roles]
        for role in self.roles:
            if names.count(fold(role.name)) > 1:
                raise ValueError(f"two roles are called '{role.name}'; rename one")
        return self

    @property
    def rounds(self) -> int:
        return self.limits.rounds or 2

    @property
    def cast(self) -> list[str]:
        return [role.name for role in self.roles]

    @property
    def rules(self) -> list[Rule]:
        """Highest priority first, then those with none, each in the order written."""
        rules = (rule for rule_set in self.rule_sets for rule in rule_set.rules)
        return sorted(rules, key=lambda rule: rule.priority or float("inf"))

    def role(self, name: str) -> Role | None:
        return named(name, self.roles, lambda role: role.name)

    def seat(self, names: Sequence[str]) -> Self:
        """This space with only part of its cast, who keep their order. No names: everyone."""
        for name in names:
            if not self.role(name):
                raise Mistake(f"'{self.name}' has no role '{name}'. {suggest(name, self.cast)}")
        seated = tuple(role for role in self.roles if named(role.name, names))
        return self.model_copy(update={"roles": seated}) if names else self
