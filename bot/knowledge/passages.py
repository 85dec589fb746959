"""Cuts a document into passages, and gives it a name that can be cited."""

import re
import unicodedata
from collections.abc import Iterator

from bot.errors import UserError
from bot.text import shorten, well_formed

LONGEST_NAME = 200

# Wide brackets too, since names are compared without regard to width.
UNCITABLE = str.maketrans("[［﹇【]］﹈】§", "(((())))_")
# A fenced block is matched only so that a comment in it is not taken for a heading.
HEADING = re.compile(r"^(?:```(?s:.*?)(?:^```|\Z)|(#{1,6} .*|\[Page \d+\]$))", re.MULTILINE)
# Where a passage may end, best first: after a paragraph, a sentence, a line, a word.
ENDS = [re.compile(end) for end in (r"\n\n", r"[.!?]\s|[。！？]", r"\n", r"[\s，、；]")]


def citable(name: str) -> str:
    """Return a document's name without the characters that could break `[NAME §3]`."""
    spaced = " ".join(unicodedata.normalize("NFC", well_formed(name)).split())
    name = "".join(c for c in spaced if unicodedata.category(c) not in ("Cc", "Cf")).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Rename '{shorten(name, 60)}': a name has 1 to {LONGEST_NAME} characters.")
    return name.translate(UNCITABLE)


def split(text: str, size: int) -> list[str]:
    """Cut text into passages of up to `size` characters, each under its heading or page number."""
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).splitlines())
    passages = []
    for heading, body in _sections(re.sub(r"\n{3,}", "\n\n", text)):
        if body and 0 < len(heading) <= size // 4:
            passages += [f"{heading}\n{part}" for part in _parts(body, size - len(heading) - 1)]
        else:
            passages += _parts(f"{heading}\n{body}", size)
    return passages


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Yield each heading and its text. A heading with no text is joined to the next one."""
    headings: list[str] = []
    start = 0
    for found in HEADING.finditer(text):
        if found[1]:
            if body := text[start : found.start()].strip():
                yield "\n".join(headings), body
                headings = []
            headings.append(found[1])
            start = found.end()
    yield "\n".join(headings), text[start:].strip()


def _parts(text: str, size: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            ends = (list(each.finditer(text, start + size // 3, end)) for each in ENDS)
            end = next((found[-1].end() for found in ends if found), end)
        if part := text[start:end].strip():
            yield part
        start = end
