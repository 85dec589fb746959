"""Reads a project's config and spaces, and puts them through every check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.project.checks.config import config_problems, policy_problems
from bot.project.checks.prices import cap_problems, limit_problems
from bot.project.checks.rules import rule_problems
from bot.project.checks.spaces import role_problems, space_problems
from bot.project.checks.tools import tool_problems
from bot.project.config import Config
from bot.project.config.endpoints import Endpoints
from bot.project.settings import Settings
from bot.spaces.files import InvalidFileError, Problem, Source, read
from bot.spaces.loading import Loader, TemplateLibrary
from bot.spaces.templates import Role, Space
from bot.spaces.validation import validate


@dataclass(frozen=True)
class ProjectReader:
    """Reads and checks the config and the spaces. It caches nothing."""

    config_path: Path
    settings: Settings
    environment: Mapping[str, str]
    model: str | None  # replaces the default model

    def space(
        self, library: TemplateLibrary, config: Config, source: Source
    ) -> tuple[Space, list[Problem]]:
        """Loads a space with its warnings. Raises `InvalidFileError` if it has errors."""
        loader = Loader(library)
        space = self._load(loader, source, config)
        if not space or any(problem.severity == "error" for problem in loader.problems):
            raise InvalidFileError(_ordered(loader.problems))
        return space, _ordered(loader.problems)

    def role(self, library: TemplateLibrary, config: Config, source: Source) -> Role:
        """Loads a role on its own. Raises `InvalidFileError` if it has errors."""
        loader = Loader(library)
        role = loader.role(source)
        self._check_parts(loader, config, None)
        if not role or any(problem.severity == "error" for problem in loader.problems):
            raise InvalidFileError(_ordered(loader.problems))
        return role

    def config(self) -> tuple[Config, Source]:
        """Reads the config. Raises `InvalidFileError` if its fields or its approvals are wrong."""
        path = self.config_path
        source = read(path) if path.exists() else Source(path, None)
        source = source.with_key_as("mcpServers", "mcp_servers")  # as other MCP clients write it
        config = validate(Config, source, source.data or {})
        if problems := list(policy_problems(config, source["approvals"], path.parent)):
            raise InvalidFileError(problems)
        return config, source

    def edited_config(self, last: Config, library: TemplateLibrary) -> Config:
        """Reads the config after an edit, and also checks it against the templates."""
        config, source = self.config()
        if source.data is None and last != config:
            message = "It is gone or empty. To have no config, write {} in it."
            raise InvalidFileError([source.problem(message)])
        problems = self._config_problems(config, source, library)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise InvalidFileError(errors)
        return config

    def check(self, library: TemplateLibrary, names: Sequence[str]) -> list[Problem]:
        """The problems of the config and the named spaces or, with no names, of every file."""
        overall = Loader(library)
        config, source = overall.attempt(self.config) or (None, None)
        if config and source:
            overall.problems += self._config_problems(config, source, library)
        for name in names or library.spaces.names:
            loader = Loader(library)
            if source := overall.attempt(lambda: library.spaces.find(name)):  # noqa: B023
                self._load(loader, source, config)
            overall.problems += loader.problems
        if not names:
            for index, load in (
                (library.roles, overall.role),
                (library.rules, overall.rule_set),
                (library.capabilities, overall.capability),
            ):
                for path in index.own_files:
                    overall.attempt(lambda: load(read(path)))  # noqa: B023
            self._check_parts(overall, config, None)
        return _ordered(overall.problems)

    def _load(self, loader: Loader, source: Source, config: Config | None) -> Space | None:
        if space := loader.space(source):
            loader.problems += space_problems(space, source, config)
            if config:
                loader.problems += limit_problems(space, source, self._endpoints(config))
        self._check_parts(loader, config, space)
        return space

    def _check_parts(self, loader: Loader, config: Config | None, space: Space | None) -> None:
        for rule, source in loader.rules:
            loader.problems += rule_problems(rule, source, space)
        if config:
            for role, source in loader.roles:
                loader.problems += role_problems(role, source, config)
            for capability, source in loader.capabilities:
                loader.problems += tool_problems(capability.tools, source["tools"], config)

    def _endpoints(self, config: Config) -> Endpoints:
        return Endpoints(config, self.settings, self.environment, self.model)

    def _config_problems(
        self, config: Config, source: Source, library: TemplateLibrary
    ) -> list[Problem]:
        unpriced = cap_problems(source, self._endpoints(config))
        return [*config_problems(config, source, library), *unpriced]


def _ordered(problems: list[Problem]) -> list[Problem]:
    return sorted(set(problems), key=lambda problem: (problem.path, problem.line, problem.message))
