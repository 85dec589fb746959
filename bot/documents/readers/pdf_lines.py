"""The lines of a PDF's page, with the size and the position of each."""

import ctypes
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdfium2 import raw

SOFT_HYPHEN = "\x02"  # PDFium puts it for a hyphen at a line's end, and joins the lines
COLUMN_GAP = 1.5  # in font sizes; a space between words is about a third of one


class Line(NamedTuple):
    """A line of text. Tabs separate the columns of a table."""

    text: str
    size: float  # of its font, in points
    top: float  # from the bottom of the page


def lines_of(page: Any) -> Iterator[Line]:
    """A page's lines, in the order in which they were drawn."""
    layer = page.get_textpage()
    codes = (raw.FPDFText_GetUnicode(layer.raw, n) for n in range(layer.count_chars()))
    start = 0
    for text in "".join(chr(code if code < 0x110000 else 0xFFFD) for code in codes).split("\n"):
        if text.strip():
            first, last = start + len(text) - len(text.lstrip()), start + len(text.rstrip()) - 1
            size = min(_size(layer, first), _size(layer, last))
            yield Line(_with_tabs(layer, text.strip(), first, size), size, _box(layer, first).top)
        start += len(text) + 1


def _size(layer: Any, index: int) -> float:
    """Many programs set a font's size to 1, and scale the text."""
    raw.FPDFText_GetMatrix(layer.raw, index, matrix := raw.FS_MATRIX())
    size: float = raw.FPDFText_GetFontSize(layer.raw, index) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2


def _box(layer: Any, index: int) -> Any:
    raw.FPDFText_GetLooseCharBox(layer.raw, index, ctypes.byref(box := raw.FS_RECTF()))
    return box


def _with_tabs(layer: Any, text: str, start: int, size: float) -> str:
    """The line with a tab for each wide gap. A '|' would be a pipe in a line of shell."""
    characters, index = list(text), 0
    while (index := text.find(" ", index + 1)) > 0:
        gap = _box(layer, start + index + 1).left - _box(layer, start + index - 1).right
        if gap > COLUMN_GAP * size:
            characters[index] = "\t"
    return "".join(characters)
