"""Names from the data, made fit for templates and for files."""

import re
from collections.abc import Callable, Container

from bot.mesalogo.notes import Notes
from bot.text import clip, normalize, shorten

NAME_CHARACTERS = 70
STEM_CHARACTERS = 50  # of up to four bytes each; a file's name holds 255

UNSAFE = re.compile(r'[\\/:*?"<>|.~\s]+')
DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # no file may be called so on Windows


class Names:
    """The names given out on one shelf, where no two may be the same."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._taken: set[str] = set()

    def give(self, original: str) -> str:
        name = tidy(original)
        name = _free(name, self._taken, lambda n: clip(name, NAME_CHARACTERS - 8) + f" ({n})")
        self._taken.add(normalize(name))
        if name != original:
            how = "New names for those that were taken, too long or not printable"
            self._notes.guess(how, f"{shorten(original, 100)} → {name}")
        return name


def tidy(name: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in name)
    return shorten(printable, NAME_CHARACTERS) or "unnamed"


def stem_for(name: str, taken: Container[str]) -> str:
    """One part of a path, not hidden, and unlike those taken even where case does not count."""
    stem = UNSAFE.sub("-", name)[:STEM_CHARACTERS].strip("-") or "unnamed"
    stem += "_" * bool(DEVICE.fullmatch(normalize(stem)))
    return _free(stem, taken, lambda n: f"{stem}-{n}")


def _free(name: str, taken: Container[str], numbered: Callable[[int], str]) -> str:
    number = 1
    while normalize(name) in taken:
        number += 1
        name = numbered(number)
    return name
