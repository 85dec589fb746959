"""Turns names from the seed files into valid names for templates and files."""

import re
from collections.abc import Callable, Container

from bot.mesalogo_import.notes import Notes
from bot.text import clip, normalize, shorten

NAME_CHARACTERS = 70
STEM_CHARACTERS = 50  # of up to four bytes each; a file's name holds 255

UNSAFE = re.compile(r'[\\/:*?"<>|.~\s]+')
DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # Windows reserves these file names


class Names:
    """Gives out unique names for the templates of one folder."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._taken: set[str] = set()

    def give(self, original: str) -> str:
        """Return a valid, unused name that is close to the original, and note any change."""
        name = tidy(original)
        name = _unique(name, self._taken, lambda n: clip(name, NAME_CHARACTERS - 8) + f" ({n})")
        self._taken.add(normalize(name))
        if name != original:
            how = "New names for those that were taken, too long or not printable"
            self._notes.guess(how, f"{shorten(original, 100)} → {name}")
        return name


def tidy(name: str) -> str:
    """Make a name printable, short enough and not empty."""
    printable = "".join(each if each.isprintable() else " " for each in name)
    return shorten(printable, NAME_CHARACTERS) or "unnamed"


def stem_for(name: str, taken: Container[str]) -> str:
    """Make a safe file name, without a suffix, that differs from those taken in more than case."""
    stem = UNSAFE.sub("-", name)[:STEM_CHARACTERS].strip("-") or "unnamed"
    if DEVICE.fullmatch(normalize(stem)):
        stem += "_"
    return _unique(stem, taken, lambda n: f"{stem}-{n}")


def _unique(name: str, taken: Container[str], numbered: Callable[[int], str]) -> str:
    number = 1
    while normalize(name) in taken:
        number += 1
        name = numbered(number)
    return name
