"""Puts a space together from its file and the roles and rule sets that it names."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from bot.errors import UserError
from bot.spaces.files import InvalidFileError, Problem, Source
from bot.spaces.template_index import TemplateIndex, files_in, stamp
from bot.spaces.templates import Capability, Role, Rule, RuleSet, Space
from bot.spaces.validation import validate
from bot.text import named, normalize, suggest

T = TypeVar("T")

# Placeholders replace a part that failed, so that the rest is still checked.
_NO_ROLE = {"system_prompt": "-"}
_NO_RULES = RuleSet(name="-", rules=())

MOST_PARTS = 100
FOLDERS = ("spaces", "roles", "rules", "capabilities")


class TemplateLibrary:
    """A project's templates, as they are on disk now."""

    def __init__(self, folder: Path) -> None:
        self.spaces = TemplateIndex(folder, "spaces", "space")
        self.roles = TemplateIndex(folder, "roles", "role")
        self.rules = TemplateIndex(folder, "rules", "rule set")
        self.capabilities = TemplateIndex(folder, "capabilities", "capability")


class TemplateFolder:
    """Reads a project's templates again whenever one of them changes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: tuple[object, TemplateLibrary] | None = None

    def current(self) -> TemplateLibrary:
        """Return the templates. It is the same object until a file changes."""
        version = stamp([path for name in FOLDERS for path in files_in(self._folder / name)])
        if not self._read or self._read[0] != version:
            self._read = version, TemplateLibrary(self._folder)
        return self._read[1]


@dataclass
class Loader:
    """Builds templates and collects all their problems. A method returns None after an error."""

    library: TemplateLibrary
    problems: list[Problem] = field(default_factory=list)
    roles: list[tuple[Role, Source]] = field(default_factory=list)
    rules: list[tuple[Rule, Source]] = field(default_factory=list)
    capabilities: list[tuple[Capability, Source]] = field(default_factory=list)

    def space(self, source: Source) -> Space | None:
        """Build a space, with the roles and rule sets that it names."""
        for key in ("roles", "rule_sets"):
            if len(source[key].items()) > MOST_PARTS:
                message = f"'{key}' holds up to {MOST_PARTS} entries."
                self.problems.append(source[key].problem(message))
                return None
        data = copy(source.data)
        if isinstance(data, dict):
            if isinstance(data.get("roles"), list | str):
                data["roles"] = [
                    self._part(entry, self.library.roles, self.role)
                    or {"name": f"#{index}", **_NO_ROLE}
                    for index, entry in enumerate(source["roles"].items())
                ]
            human = normalize(str(data.get("critic"))) == "human"
            data["critic"] = "human" if human else self._reviewer(source["critic"], data, "human")
            data["supervisor"] = self._reviewer(source["supervisor"], data)
            data["rule_sets"] = [
                self._part(entry, self.library.rules, self.rule_set) or _NO_RULES
                for entry in source["rule_sets"].items()
            ]
        space = self.attempt(lambda: validate(Space, source, data))
        return None if any(p.severity == "error" for p in self.problems) else space

    def role(self, source: Source) -> Role | None:
        """Build a role, with the capabilities that it names."""
        data = source.data
        if isinstance(data, dict):
            entries, index = source["capabilities"].items(), self.library.capabilities
            found = (self._part(entry, index, self.capability) for entry in entries)
            data = {**data, "capabilities": list(dict.fromkeys(filter(None, found)))}
        if role := self.attempt(lambda: validate(Role, source, data)):
            self.roles.append((role, source))
        return role

    def capability(self, source: Source) -> Capability | None:
        """Build a capability, and remember its source for later checks."""
        if capability := self.attempt(lambda: validate(Capability, source, source.data)):
            self.capabilities.append((capability, source))
        return capability

    def rule_set(self, source: Source) -> RuleSet | None:
        """Build a rule set. A single rule counts as a set of one."""
        if source["content"].data is not None:
            rule = self._rule(source)
            return RuleSet(name=rule.name or "rule", rules=(rule,)) if rule else None
        data = source.data
        if isinstance(source["rules"].data, list):
            rules = [self._rule(entry) for entry in source["rules"].items()]
            data = {**data, "rules": [rule for rule in rules if rule]}
        return self.attempt(lambda: validate(RuleSet, source, data))

    def attempt(self, build: Callable[[], T]) -> T | None:
        """Return what `build` returns. If it finds problems, collect them and return None."""
        try:
            return build()
        except InvalidFileError as invalid:
            self.problems += invalid.problems
            return None

    def _reviewer(self, source: Source, data: dict[str, Any], *others: str) -> Role | None:
        """Load a critic or a supervisor. If it is listed among the roles, remove it from them."""
        if source.data is None:
            return None
        roles = data["roles"] if isinstance(data.get("roles"), list) else []
        listed = (role for role in roles if isinstance(role, Role))
        if role := named(str(source.data), listed, lambda role: role.name):
            roles.remove(role)
            return role
        if isinstance(source.data, str) and not self.library.roles.has(source.data):
            fix = suggest(source.data, [*others, *self.library.roles.names])
            self.problems.append(source.problem(f"There is no role '{source.data}'. {fix}"))
            return None
        return self._part(source, self.library.roles, self.role)

    def _rule(self, source: Source) -> Rule | None:
        if rule := self.attempt(lambda: validate(Rule, source, source.data)):
            self.rules.append((rule, source))
        return rule

    def _part(
        self, entry: Source, index: TemplateIndex, load: Callable[[Source], T | None]
    ) -> T | None:
        """Load a part that is either written in place or given by name."""
        if not isinstance(entry.data, str | int):
            return load(entry)
        try:
            source = self.attempt(lambda: index.find(str(entry.data)))
        except UserError as unknown:
            self.problems.append(entry.problem(str(unknown)))
            return None
        return load(source) if source else None
