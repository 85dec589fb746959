"""A document as sections, each with its location and its headings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from bot.text import shorten

LONGEST_HEADING = 300
# A fenced block is matched only so that a comment in it is not taken for a heading.
_HEADING = re.compile(r"^(?:(```|~~~)(?s:.*?)(?:^\1|\Z)|(#{1,6}) (.*))", re.MULTILINE)


class Section(NamedTuple):
    """Text that has one location and stands under one heading."""

    location: str  # such as "Page 3", "Slide 2" or "Sheet Costs"; a web page has none
    headings: Sequence[str]  # in Markdown, outermost first
    text: str


class Outline:
    """Collects a document's sections as a reader goes through it."""

    def __init__(self) -> None:
        self._sections: list[Section] = []
        self._location = ""
        self._headings: list[tuple[int, str]] = []
        self._blocks: list[str] = []
        self._is_bare = False  # whether the last heading has no text yet

    def move_to(self, location: str, *, keep_headings: bool = False) -> None:
        """Starts a page, a slide or a sheet."""
        self._end_section(keep_bare=not keep_headings)
        self._location = " ".join(location.split())
        if not keep_headings:
            self._headings = []

    def heading(self, level: int, title: str) -> None:
        """Starts a section. Level 1 is the outermost."""
        if len(title) > LONGEST_HEADING:
            self.add(title)
        elif title := shorten(title, LONGEST_HEADING):
            outer = [each for each in self._headings if each[0] < level]
            self._end_section(keep_bare=outer != self._headings)
            self._headings, self._is_bare = [*outer, (level, title)], True

    def add(self, text: str) -> None:
        """Adds a paragraph or a table. Nothing in it is taken for a heading."""
        if text.strip():
            self._blocks.append(text.rstrip().lstrip("\n"))

    def add_markdown(self, text: str) -> None:
        """Adds text in which lines that start with '#' are headings."""
        text, start = re.sub(r"\r\n?", "\n", text), 0
        for found in _HEADING.finditer(text):
            if found[2]:
                self.add(text[start : found.start()])
                self.heading(len(found[2]), found[3])
                start = found.end()
        self.add(text[start:])

    def sections(self) -> list[Section]:
        """All the sections, in order."""
        self._end_section(keep_bare=True)
        return self._sections

    def _end_section(self, *, keep_bare: bool) -> None:
        if self._blocks or (self._is_bare and keep_bare):
            headings = [f"{'#' * min(level, 6)} {title}" for level, title in self._headings]
            self._sections.append(Section(self._location, headings, "\n\n".join(self._blocks)))
            self._blocks, self._is_bare = [], False


def joined(sections: Iterable[Section]) -> str:
    """A document's whole text. Each location and heading stands where it begins."""
    return "\n\n".join(_with_new_headings(sections))


def _with_new_headings(sections: Iterable[Section]) -> Iterator[str]:
    last = Section("", (), "")
    for section in sections:
        pairs = zip(last.headings, section.headings, strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        location = [f"[{section.location}]"] if section.location != last.location else []
        yield "\n".join([*location, *section.headings[shared:], section.text]).rstrip()
        last = section
