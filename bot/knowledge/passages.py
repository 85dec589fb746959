"""Cuts a document into passages, and gives it a name that can be cited."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from bot.documents.outline import Section
from bot.errors import UserError
from bot.text import shorten, well_formed

LONGEST_NAME = 200

# Wide brackets too, since names are compared without regard to width.
UNCITABLE = str.maketrans("[［﹇【]］﹈】§", "(((())))_")
TABLE = re.compile(r"^(\|.*\n\|[-:| ]+(?:\n\|.*)+)", re.MULTILINE)  # in Markdown
# Where a passage may end, best first: after a paragraph, a sentence, a line, a word.
ENDS = [re.compile(end) for end in (r"\n\n", r"[.!?]\s|[。！？]", r"\n", r"[\s，、；]")]


def citable(name: str) -> str:
    """Return a document's name without the characters that could break `[NAME §3]`."""
    spaced = " ".join(unicodedata.normalize("NFC", well_formed(name)).split())
    name = "".join(c for c in spaced if unicodedata.category(c) not in ("Cc", "Cf")).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Rename '{shorten(name, 60)}': a name has 1 to {LONGEST_NAME} characters.")
    return name.translate(UNCITABLE)


def split(sections: Iterable[Section], size: int) -> list[str]:
    """Cut sections into passages of up to `size` characters. Each keeps location and headings."""
    passages: list[str] = []
    for section in sections:
        lines = unicodedata.normalize("NFC", section.text).splitlines()
        body = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines))
        top, too_long = _top(section, size // 3)
        parts = _parts("\n".join([*too_long, body]).strip(), size - len(top) - bool(top))
        passages += [f"{top}\n{part}".strip() for part in parts] or filter(None, [top])
    return passages


def _top(section: Section, room: int) -> tuple[str, list[str]]:
    """The lines that start each of a section's passages, and the headings that don't fit there."""
    location = [f"[{shorten(section.location, room - 2)}]"] if section.location else []
    headings = [unicodedata.normalize("NFC", each) for each in section.headings]
    for outer in range(len(headings)):
        if len(top := "\n".join([*location, *headings[outer:]])) <= room:
            return top, headings[:outer]
    return "".join(location), headings


def _parts(text: str, size: int) -> list[str]:
    """Prose and tables are cut apart, and then joined where they fit together."""
    parts: list[str] = []
    for number, block in enumerate(TABLE.split(text)):
        for part in (_table_parts if number % 2 else _prose_parts)(block.strip(), size):
            if parts and len(parts[-1]) + len(part) + 2 <= size:
                parts[-1] += f"\n\n{part}"
            else:
                parts.append(part)
    return parts


def _table_parts(table: str, size: int) -> Iterator[str]:
    """Each part is a table with the header. A row too wide for that names each of its cells."""
    header, rule, *rows = table.split("\n")
    part = top = f"{header}\n{rule}"
    for row in rows:
        if len(part) + len(row) >= size and part != top:
            yield part
            part = top
        if len(part) + len(row) < size:
            part += f"\n{row}"
        else:
            pairs = zip_longest(_cells(header), _cells(row), fillvalue="")
            named = (f"{name}: {cell}".removeprefix(": ") for name, cell in pairs if cell)
            yield from _prose_parts("\n".join(named), size)
    if part != top:
        yield part


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)]


def _prose_parts(text: str, size: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            ends = (list(each.finditer(text, start + size // 3, end)) for each in ENDS)
            end = next((found[-1].end() for found in ends if found), end)
        if part := text[start:end].strip():
            yield part
        start = end
