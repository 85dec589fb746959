"""Words a failure in Monty as a traceback with the names and lines of the meeting's files."""

import re
from collections.abc import Mapping
from traceback import StackSummary
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_monty import MontyRuntimeError, MontySyntaxError

# Monty's names for the second text that it is fed, and for any text that `exec` runs.
MAIN, EXECUTED = "<python-input-1>", "<string>"
FIRST_OFFSET = 10_000  # lower lines are left to the code's own calls of `exec`

_PLACE_IN_MESSAGE = re.compile(rf"\({EXECUTED}, line (\d+)\)$")


class Sources:
    """The code of one run, and the modules that it may import.

    Monty gives every module the same name. So each is run after a different number of blank
    lines, its offset, and a line's number tells which module it is in.
    """

    def __init__(self, name: str, code: str, modules: Mapping[str, str]) -> None:
        self._name = name
        self._lines = {f"{module}.py": _lines(text) for module, text in modules.items()}
        self.offsets: dict[str, int] = {}
        offset = FIRST_OFFSET
        for module in modules:
            self.offsets[module] = offset
            offset += len(self._lines[f"{module}.py"])
        self._lines[name] = _lines(code)

    def traceback(self, error: "MontyRuntimeError | MontySyntaxError") -> str:
        """The error as Python would print it, without the frames that import or call tests."""
        frames = []
        for frame in error.traceback():
            file, number = self._place(frame.filename, frame.line)
            if line := self._lines.get(file, [])[number - 1 : number]:
                frames.append((file, number, frame.function_name or "<module>", line[0]))
        message = _PLACE_IN_MESSAGE.sub(self._named_place, error.display("type-msg"))
        stack = "".join(StackSummary.from_list(frames).format())
        return f"Traceback (most recent call last):\n{stack}{message}"

    def _place(self, filename: str, line: int) -> tuple[str, int]:
        if filename == MAIN:
            return self._name, line
        for module, offset in reversed(self.offsets.items()):
            if filename == EXECUTED and line > offset:
                return f"{module}.py", line - offset
        return filename, line

    def _named_place(self, found: re.Match[str]) -> str:
        file, number = self._place(EXECUTED, int(found[1]))
        return f"({file}, line {number})"


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)
