"""Reads the YAML and JSON that people write, and knows the line of everything in it."""

import re
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.reader import ReaderError

from bot.errors import UserError
from bot.redaction import KEY_SHAPED, MASK
from bot.spaces.size_limits import (
    MOST_BYTES,
    TOO_LARGE,
    BoundedComposer,
    Lines,
    TooLargeError,
    line_numbers,
)
from bot.text import well_formed

SUFFIXES = (".yaml", ".yml", ".json")

Location = tuple[str | int, ...]
Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    """An error or a warning about one line of a file."""

    path: Path
    line: int
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        path = self.path.relative_to(Path.cwd()) if Path.cwd() in self.path.parents else self.path
        return f"{path}:{self.line}: {self.severity}: {KEY_SHAPED.sub(MASK, self.message)}"


class InvalidFileError(UserError):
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
    lines: Lines = field(default_factory=dict, compare=False, repr=False)

    def __getitem__(self, key: str | int) -> "Source":
        try:
            inner = self.data[key]
        except (LookupError, TypeError):
            inner = None
        return Source(self.path, inner, (*self.location, key), self.lines)

    def items(self) -> list["Source"]:
        """Return the entries of a list. A single value counts as a list of one."""
        if isinstance(self.data, list):
            return [self[index] for index in range(len(self.data))]
        return [] if self.data is None else [self]

    def with_key_as(self, written: str, usual: str) -> "Source":
        """Return a whole file as if a key at its top had its usual name."""
        if not (isinstance(self.data, dict) and written in self.data):
            return self
        if usual in self.data:
            message = f"There is '{usual}' too. Put all their entries under one of them."
            raise InvalidFileError([self[written].problem(message)])
        data = {usual if key == written else key: value for key, value in self.data.items()}
        moved = {(usual, *at[1:]): n for at, n in self.lines.items() if at[:1] == (written,)}
        return Source(self.path, data, lines={**self.lines, **moved})

    def problem(self, message: str, severity: Severity = "error") -> Problem:
        """Create a problem that points to this value's line."""
        return Problem(self.path, self._line(), message, severity)

    def _line(self) -> int:
        """Return the value's line or, if the value is missing, the line of its nearest parent."""
        steps = tuple(map(str, self.location))
        while steps and steps not in self.lines:
            steps = steps[:-1]
        return self.lines.get(steps, 1)


class _Constructor(SafeConstructor):
    def text(self, node: ScalarNode) -> str:
        return well_formed(self.construct_scalar(node))

    def number(self, node: ScalarNode) -> int | float | str:
        """Read a number, but keep it as text if that would change its spelling, as in 3.10 or 007.

        A field that needs a number converts the text later.
        """
        text = self.text(node)
        for kind in (int, float):
            with suppress(ValueError):
                if str(kind(text)) == text:
                    return kind(text)
        return text


# A date stays the text that was typed.
for _tag in ("str", "timestamp", "value"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.text)
for _tag in ("int", "float"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.number)


def _parser() -> YAML:
    """Create the parser. It also reads JSON, which is a subset of YAML 1.2."""
    parser = YAML(typ="safe", pure=True)
    parser.Composer = BoundedComposer  # type: ignore[assignment]
    parser.Constructor = _Constructor
    return parser


def read(path: Path) -> Source:
    """Parse a YAML or JSON file, or raise `InvalidFileError` with the line and a fix."""
    try:
        return parse(_content(path), path)
    except OSError as error:
        problem = Problem(path, 1, f"This file can't be read: {error.strerror}.")
        raise InvalidFileError([problem]) from None


def parse(content: bytes, path: Path) -> Source:
    """Like `read`, for content that is not on disk. `path` only names it in problems."""
    try:
        parser = _parser()
        if not (root := parser.compose(content)):
            return Source(path, None)
        lines = line_numbers(root)
        return Source(path, parser.constructor.construct_document(root), (), lines)
    except TooLargeError as excess:
        problem = Problem(path, excess.line, str(excess))
    except ReaderError:
        problem = Problem(path, 1, "This is not plain UTF-8 text. Save it again as UTF-8.")
    except MarkedYAMLError as error:
        problem = _syntax_problem(path, error)
    except (AssertionError, KeyError, OverflowError, TypeError, ValueError) as error:
        problem = Problem(path, 1, f"This can't be parsed as YAML 1.2: {error}.")
    raise InvalidFileError([problem])


def _content(path: Path) -> bytes:
    # Opening a pipe would wait for a writer.
    if not stat.S_ISREG(path.stat().st_mode):
        message = "This is a folder, a pipe or a device. Put a plain file in its place."
        raise InvalidFileError([Problem(path, 1, message)])
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InvalidFileError([Problem(path, 1, TOO_LARGE)])
    return content


def _syntax_problem(path: Path, error: MarkedYAMLError) -> Problem:
    what, mark = str(error.problem), error.problem_mark
    lines = dict(enumerate(mark.buffer.splitlines()))
    comments = [number for number, line in lines.items() if line.lstrip().startswith("//")]
    if isinstance(error, DuplicateKeyError):
        what, fix = what.partition(" with value")[0], "Keep one of the two."
    elif odd := [line for line in (mark.line, mark.line - 1) if "\u00a0" in lines.get(line, "")]:
        message = "This line holds a no-break space. Type a plain space in its place."
        return Problem(path, odd[0] + 1, f"This can't be parsed: {what}. {message}")
    elif comments and "{" in lines.values():
        return Problem(
            path, comments[0] + 1, "This can't be parsed. Start a comment with #, not //."
        )
    elif error.context_mark and lines.get(error.context_mark.line) == "{" and "':'" in what:
        mark, fix = error.context_mark, "Take out JSON's outer braces, and the indent inside them."
    elif lines.get(mark.line, "").startswith("```"):
        fix = "Take out the lines of backticks around the YAML."
    elif re.search(r"[:-]\s+[!*&]", mark.get_snippet(max_length=10_000) or ""):
        fix = "Put text that starts with !, * or & in quotes."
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
