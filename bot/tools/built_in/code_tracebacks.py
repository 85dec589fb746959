"""Formats a failure in Monty with the names and lines of the meeting's files."""

import re
from collections.abc import Mapping
from traceback import StackSummary
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_monty import MontyRuntimeError, MontySyntaxError

# The file names in Monty's frames. Its input 0 is the prelude that imports modules.
CODE_FILENAME, MODULE_FILENAME = "<python-input-1>", "<string>"
FIRST_OFFSET = 10_000  # a smaller line number belongs to some other call of `exec`

_PLACE_IN_MESSAGE = re.compile(rf"\({MODULE_FILENAME}, line (\d+)\)$")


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
        """The error, then the line that raised it, then its callers, so that a cut loses least.

        The frames that import a module or call the tests are left out.
        """
        frames = []
        for frame in reversed(error.traceback()):
            file, number = self._place(frame.filename, frame.line)
            if line := self._lines.get(file, [])[number - 1 : number]:
                frames.append((file, number, frame.function_name or "<module>", line[0]))
        message = _PLACE_IN_MESSAGE.sub(self._place_in_words, error.display("type-msg"))
        return "".join([f"{message}\n", *StackSummary.from_list(frames).format()]).rstrip()

    def _place(self, filename: str, line: int) -> tuple[str, int]:
        if filename == CODE_FILENAME:
            return self._name, line
        for module, offset in reversed(self.offsets.items()):
            if filename == MODULE_FILENAME and line > offset:
                return f"{module}.py", line - offset
        return filename, line

    def _place_in_words(self, found: re.Match[str]) -> str:
        file, number = self._place(MODULE_FILENAME, int(found[1]))
        return f"({file}, line {number})"


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)
