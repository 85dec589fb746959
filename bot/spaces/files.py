"""Reads the YAML and JSON that people write, and knows the line of everything in it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from bot.errors import Mistake
from bot.secrets import KEY_SHAPED, MASK
from bot.text import well_formed

SUFFIXES = (".yaml", ".yml", ".json")

Location = tuple[str | int, ...]
Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        path = self.path.relative_to(Path.cwd()) if Path.cwd() in self.path.parents else self.path
        return f"{path}:{self.line}: {self.severity}: {KEY_SHAPED.sub(MASK, self.message)}"


class Invalid(Mistake):
    """Files that cannot be used as they are."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


@dataclass(frozen=True)
class Source:
    """A value, and where in which file it was written."""

    path: Path
    data: Any
    location: Location = ()

    def __getitem__(self, key: str | int) -> "Source":
        try:
            inner = self.data[key]
        except (LookupError, TypeError):
            inner = None
        return Source(self.path, inner, (*self.location, key))

    def items(self) -> list["Source"]:
        """The entries of a list, or the one value written in its place."""
        if isinstance(self.data, list):
            return [self[index] for index in range(len(self.data))]
        return [] if self.data is None else [self]

    def problem(self, message: str, severity: Severity = "error") -> Problem:
        return Problem(self.path, self._line(), message, severity)

    def _line(self) -> int:
        """The value's line or, if it is missing, that of what should hold it."""
        node = _parser().compose(self.path.read_bytes())
        line = node.start_mark.line if node else 0
        for step in self.location:
            if isinstance(node, MappingNode):
                children = {key.value: (key, value) for key, value in node.value}
            elif isinstance(node, SequenceNode):
                children = {str(index): (item, item) for index, item in enumerate(node.value)}
            else:
                break
            if str(step) not in children:
                break
            label, node = children[str(step)]
            line = label.start_mark.line
        return int(line) + 1


class _Constructor(SafeConstructor):
    def text(self, node: ScalarNode) -> str:
        return well_formed(node.value)

    def number(self, node: ScalarNode) -> int | float | str:
        """A number that would not be written back the same, such as 3.10 or 007, stays text.

        Where a number is wanted, text is read as one.
        """
        for kind in (int, float):
            with suppress(ValueError):
                if str(kind(node.value)) == node.value:
                    return kind(node.value)
        return str(node.value)


# A date stays the text that was typed.
for _tag in ("str", "timestamp", "value"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.text)
for _tag in ("int", "float"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.number)


def _parser() -> YAML:
    """JSON is a subset of YAML 1.2, so one parser gives both their line numbers."""
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = _Constructor
    return parser


def read(path: Path) -> Source:
    try:
        return Source(path, _parser().load(path.read_bytes()))
    except OSError as error:
        problem = Problem(path, 1, f"This file can't be read: {error.strerror}.")
    except ReaderError:
        problem = Problem(path, 1, "This is not plain UTF-8 text. Save it again as UTF-8.")
    except MarkedYAMLError as error:
        problem = _syntax_problem(path, error)
    except (AssertionError, TypeError, ValueError) as error:
        problem = Problem(path, 1, f"This can't be parsed as YAML 1.2: {error}.")
    raise Invalid([problem])


def _syntax_problem(path: Path, error: MarkedYAMLError) -> Problem:
    what, mark = str(error.problem), error.problem_mark
    if isinstance(error, DuplicateKeyError):
        what, fix = what.partition(" with value")[0], "Keep one of the two."
    elif "\u00a0" in (mark.get_snippet() or ""):
        fix = "This line holds a no-break space. Type a plain space in its place."
    elif "\\t" in what:
        fix = "Indent with spaces, not tabs."
    elif "mapping values" in what:
        fix = "Put text that holds a colon in quotes, and line up the keys of one level."
    elif "end of stream" in what or "could not find expected" in what:
        mark, fix = error.context_mark, "Look on this line for a missing quote, or colon and space."
    elif "single document" in str(error.context):
        fix = "Give each its own file."
    else:
        fix = "Check the indentation, commas, quotes and brackets here and on the line before."
    return Problem(path, mark.line + 1, f"This can't be parsed: {what}. {fix}")
