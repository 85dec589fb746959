"""Puts a space together from its file and the roles and rule sets that it names."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from bot.errors import Mistake
from bot.spaces.files import Invalid, Problem, Source
from bot.spaces.shelf import Shelf
from bot.spaces.templates import Role, Rule, RuleSet, Space
from bot.spaces.validation import validate, without
from bot.text import fold, named, suggest

T = TypeVar("T")

# Stand-ins keep the place of a part that failed, so that the rest is still checked.
_NO_ROLE = {"system_prompt": "-"}
_NO_RULES = RuleSet(name="-", rules=())


class Library:
    """A project's templates, as they are on disk now."""

    def __init__(self, folder: Path) -> None:
        self.spaces = Shelf(folder, "spaces", "space")
        self.roles = Shelf(folder, "roles", "role")
        self.rules = Shelf(folder, "rules", "rule set")


@dataclass
class Loader:
    """Gathers every problem on its way. A method returns None if it met an error."""

    library: Library
    problems: list[Problem] = field(default_factory=list)
    roles: list[tuple[Role, Source]] = field(default_factory=list)

    def space(self, source: Source) -> Space | None:
        data = copy(source.data)
        if isinstance(data, dict):
            if isinstance(data.get("roles"), list | str):
                data["roles"] = [
                    self._part(entry, self.library.roles, self.role)
                    or {"name": f"#{index}", **_NO_ROLE}
                    for index, entry in enumerate(source["roles"].items())
                ]
            self._seat_critic(source["critic"], data)
            data["rule_sets"] = [
                self._part(entry, self.library.rules, self.rule_set) or _NO_RULES
                for entry in source["rule_sets"].items()
            ]
        space = self.attempt(lambda: validate(Space, source, data))
        return None if any(p.severity == "error" for p in self.problems) else space

    def role(self, source: Source) -> Role | None:
        data = without(source, ("capabilities", "knowledge_bases"), self.problems)
        if role := self.attempt(lambda: validate(Role, source, data)):
            self.roles.append((role, source))
        return role

    def rule_set(self, source: Source) -> RuleSet | None:
        if source["content"].data is not None:  # one rule, standing for a set
            rule = self._rule(source)
            return RuleSet(name=rule.name or "rule", rules=(rule,)) if rule else None
        data = source.data
        if isinstance(source["rules"].data, list):
            rules = [self._rule(entry) for entry in source["rules"].items()]
            data = {**data, "rules": [rule for rule in rules if rule]}
        return self.attempt(lambda: validate(RuleSet, source, data))

    def attempt(self, build: Callable[[], T]) -> T | None:
        try:
            return build()
        except Invalid as invalid:
            self.problems += invalid.problems
            return None

    def _seat_critic(self, source: Source, data: dict[str, Any]) -> None:
        """A critic stands apart from the work, even if it is listed among the roles."""
        if source.data is None or fold(str(source.data)) == "human":
            data["critic"] = source.data and "human"
            return
        roles = data["roles"] if isinstance(data.get("roles"), list) else []
        listed = (role for role in roles if isinstance(role, Role))
        if critic := named(str(source.data), listed, lambda role: role.name):
            roles.remove(critic)
        elif isinstance(source.data, str) and not self.library.roles.has(source.data):
            fix = suggest(source.data, ["human", *self.library.roles.names])
            self.problems.append(source.problem(f"There is no role '{source.data}'. {fix}"))
        else:
            critic = self._part(source, self.library.roles, self.role)
        data["critic"] = critic

    def _rule(self, source: Source) -> Rule | None:
        if source["type"].data == "logic":
            message = "Logic rules are not in this release: this one is not enforced."
            self.problems.append(source["type"].problem(message, "warning"))
            return None
        data = without(source, ("when", "on_breach"), self.problems)
        return self.attempt(lambda: validate(Rule, source, data))

    def _part(self, entry: Source, shelf: Shelf, load: Callable[[Source], T | None]) -> T | None:
        """A part that is written in place, or named."""
        if not isinstance(entry.data, str | int):
            return load(entry)
        try:
            source = self.attempt(lambda: shelf.find(str(entry.data)))
        except Mistake as unknown:
            self.problems.append(entry.problem(str(unknown)))
            return None
        return load(source) if source else None
