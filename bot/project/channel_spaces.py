"""The spaces of one channel: the project's, and those that were saved there."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from bot.errors import UserError
from bot.meeting.values import Place
from bot.project.checks.channel import ChannelLimits, text_problems
from bot.project.config import Config
from bot.project.space_repository import SpaceRepository
from bot.spaces.files import InvalidFileError, Problem, Source
from bot.spaces.raw_space import RawSpace, name_of
from bot.spaces.templates import Space
from bot.text import normalize, suggest

NO_FILE = Path()

Load = Callable[[Source], tuple[Space, list[Problem]]]


class ChannelSpaces:
    """A `SpaceRepository` for one request. A project's space hides a saved one of its name.

    A saved space is checked whenever it is used, so it follows the config in force.
    """

    def __init__(
        self,
        files: SpaceRepository,
        saved: Iterable[RawSpace],
        *,
        place: Place,
        config: Config,
        load: Load,
    ) -> None:
        self._files, self._place, self._config, self._load = files, place, config, load
        self._saved = {
            normalize(name): each for each in saved if not files.has(name := name_of(each))
        }

    @property
    def names(self) -> list[str]:
        return [*self._files.names, *map(name_of, self._saved.values())]

    def has(self, name: str) -> bool:
        return normalize(name) in self._saved or self._files.has(name)

    def get(self, name: str) -> Space:
        if normalize(name) in self._saved:
            return self._checked(name)[0]
        try:
            return self._files.get(name)
        except UserError:
            if self._files.has(name):
                raise
            raise UserError(f"There is no space '{name}'. {suggest(name, self.names)}") from None

    def warnings(self, name: str) -> list[Problem]:
        """A saved space's warnings were shown when it was saved, and have no file to point to."""
        return [] if normalize(name) in self._saved else self._files.warnings(name)

    def bad_edits(self, name: str) -> list[str]:
        return self._files.bad_edits(name)

    @cached_property
    def limits(self) -> ChannelLimits:
        """What a space that is saved here may use."""
        working = {}
        for name in self._files.names:
            with suppress(UserError):  # `check` reports the broken ones
                working[normalize(name)] = self._files.get(name)
        return ChannelLimits(self._config, self._place, working)

    def check(self, source: Source) -> tuple[Space, list[Problem]]:
        """Loads a space for this channel, with its warnings. Raises `InvalidFileError`."""
        if problems := list(text_problems(source)):
            raise InvalidFileError(problems)
        space, warnings = self._load(source)
        problems = list(self.limits.problems(space, source))
        if self._files.has(space.name):
            message = f"The project has a space called '{space.name}'. Choose another name."
            problems = [source["name"].problem(message), *problems]
        if problems:
            raise InvalidFileError(problems)
        return space, warnings

    def _checked(self, name: str) -> tuple[Space, list[Problem]]:
        written = self._saved[normalize(name)]
        try:
            return self.check(Source(NO_FILE, written))
        except InvalidFileError as invalid:
            name, why = name_of(written), " ".join(described(invalid.problems, NO_FILE))
            prefix = "greenroom" if self._place.is_terminal else "/greenroom"
            raise UserError(
                f"'{name}' can't be used as it is. {why} To fix it: {prefix} space edit {name}"
            ) from None


def described(problems: list[Problem], path: Path) -> list[str]:
    """A space's errors or, with none, its warnings, as sentences for the channel.

    An error in one of the project's files is only named, since it may quote a private value.
    """
    lines = []
    for each in [each for each in problems if each.severity == "error"] or problems:
        if each.path == path:
            place = "" if path == NO_FILE else f"{path.name}, line {each.line}: "
            lines.append(place + each.message)
        elif each.severity == "error":
            lines.append(f"The project's {each.path.name} has an error. Run 'greenroom check'.")
    return list(dict.fromkeys(lines))
