"""Where spaces come from."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import structlog

from bot.errors import UserError
from bot.project.checks.project_reader import ProjectReader
from bot.project.config import Config
from bot.project.config_file import ConfigFile
from bot.spaces.files import InvalidFileError, Problem, read
from bot.spaces.loading import TemplateFolder, TemplateLibrary
from bot.spaces.template_index import BUILT_IN
from bot.spaces.templates import Space
from bot.text import normalize

logger = structlog.get_logger()


class SpaceRepository(Protocol):
    """Finds spaces by name. Capitals and the width of characters don't matter."""

    @property
    def names(self) -> list[str]: ...

    def has(self, name: str) -> bool:
        """Whether there is such a space, even if it has errors."""

    def get(self, name: str) -> Space:
        """A space that is fit to run. Raises `UserError` otherwise."""

    def warnings(self, name: str) -> list[Problem]:
        """What `check` would warn of in that space."""

    def bad_edits(self, name: str) -> list[str]:
        """A notice for each edit, of that space or of the config, that is not in force."""


@dataclass(frozen=True)
class _Loaded:
    space: Space
    warnings: list[Problem]
    path: Path
    library: TemplateLibrary  # this and the config are what it was last read with
    config: Config
    fault: UserError | None = None


class FileSpaces:
    """The project folder's spaces, and the built-in ones.

    After a bad edit, the last good version that this process has seen stays in force.
    """

    def __init__(
        self,
        templates: TemplateFolder,
        config_file: ConfigFile,
        reader: Callable[[], ProjectReader],
    ) -> None:
        self._templates, self._config_file, self._reader = templates, config_file, reader
        self._loaded: dict[str, _Loaded] = {}

    @property
    def names(self) -> list[str]:
        return self._templates.current().spaces.names

    def has(self, name: str) -> bool:
        return self._templates.current().spaces.has(name)

    def get(self, name: str) -> Space:
        return self._load(name).space

    def warnings(self, name: str) -> list[Problem]:
        return self._load(name).warnings

    def bad_edits(self, name: str) -> list[str]:
        """Says only where each bad edit is, as its error may quote a private value."""
        with suppress(UserError):
            self._load(name)
        loaded, places = self._loaded.get(normalize(name)), []
        for fault in (self._config_file.fault, loaded and loaded.fault):
            if isinstance(fault, InvalidFileError):
                places.append(f"{fault.problems[0].path.name}, line {fault.problems[0].line}")
            elif fault and loaded:
                places.append(loaded.path.name)
        return [
            f"An edit is not in force, as it has an error ({place}). Run 'greenroom check'."
            for place in places
        ]

    def _load(self, name: str) -> _Loaded:
        library, config = self._templates.current(), self._config_file.current()
        last = self._loaded.get(normalize(name))
        if last and last.library is library and last.config is config:
            return last
        try:
            source = library.spaces.find(name)
            space, warnings = self._reader().space(library, config, source)
            if config.web_fetch.experts and source.path.is_relative_to(BUILT_IN):
                space = _with_web_fetch(space)
            last = _Loaded(space, warnings, source.path, library, config)
        except UserError as error:
            # A file that can't be parsed no longer says what its space is called.
            if not (last and (isinstance(error, InvalidFileError) or _is_broken(last.path))):
                raise
            last = replace(last, library=library, config=config, fault=error)
            logger.error("The last good space stays in force", space=name, problem=str(error))
        self._loaded |= dict.fromkeys(map(normalize, (name, last.space.name)), last)
        return last


def _with_web_fetch(space: Space) -> Space:
    return space.recast(lambda r: {"tools": (*r.tools, "web_fetch")} if r in space.roles else {})


def _is_broken(path: Path) -> bool:
    try:
        read(path)
    except InvalidFileError:
        return path.exists()
    return False
