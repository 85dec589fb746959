"""PDF, through PDFium. Headings come from its bookmarks or, if it has none, from font sizes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdfium2 import PdfDocument, PdfiumError, raw

from bot.documents.outline import Outline
from bot.documents.readers.pdf_lines import SOFT_HYPHEN, Line, lines_of
from bot.errors import UserError
from bot.text import normalize

HEADING_SCALE, LONGEST_HEADING = 1.15, 120  # a heading's font against the body's; its characters
LEADER = re.compile(r"(?: ?\.){5,} ?")  # in a table of contents
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Heading(NamedTuple):
    """A heading, and the line of its page at which its section starts."""

    line: int
    level: int
    title: str
    is_that_line: bool  # false if the page does not show the title as a line


def read(content: bytes, name: str) -> Outline:
    """Reads each page's text. No line is a heading because of what it starts with."""
    document = _opened(content)
    pages = _cleaned([list(lines_of(page)) for page in document])
    if not any(pages):
        raise UserError("it has no text, so it may be a scan. Run OCR on it first.")
    headings, outline = _bookmarked(document, pages) or _in_large_type(pages), Outline()
    for index, lines in enumerate(pages):
        outline.move_to(f"Page {index + 1}", keep_headings=True)
        if not lines and any(document[index].get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
            outline.add("[This page is a picture, and is not read]")
        start = 0
        for heading in sorted(headings.get(index, ())):
            outline.add("\n".join(line.text for line in lines[start : heading.line]))
            outline.heading(heading.level, heading.title)
            start = max(start, heading.line + heading.is_that_line)
        outline.add("\n".join(line.text for line in lines[start:]))
    return outline


def _opened(content: bytes) -> Any:
    try:
        return PdfDocument(content)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UserError("it is encrypted. Save a copy with no password.") from None
        raise


def _cleaned(pages: list[list[Line]]) -> list[list[Line]]:
    """A word split over two lines keeps its hyphen if the document has it so elsewhere."""
    texts = (line.text for lines in pages for line in lines)
    hyphenated = {word for text in texts for word in re.findall(r"\b(?=(\w+-\w+))", text)}

    def rejoined(found: re.Match[str]) -> str:
        return word if (word := f"{found[1]}-{found[2]}") in hyphenated else found[1] + found[2]

    def cleaned(line: Line) -> Line:
        text = re.sub(rf"\b(\w+){SOFT_HYPHEN}(\w+)", rejoined, LEADER.sub(" … ", line.text))
        return line._replace(text=CONTROLS.sub("", text))

    return [[line for line in map(cleaned, lines) if line.text] for lines in pages]


def _bookmarked(document: Any, pages: list[list[Line]]) -> dict[int, list[Heading]]:
    headings: dict[int, list[Heading]] = defaultdict(list)
    for level, title, index, top in _bookmarks(document):
        if index >= len(pages):
            continue
        lines, wanted = pages[index], _letters(title)
        taken = {each.line for each in headings[index] if each.is_that_line}
        below = [n for n, line in enumerate(lines) if top is None or line.top <= top + line.size]
        # The page may put a number before the title.
        titled = (
            n
            for n in (*below, *range(len(lines)))
            if wanted and n not in taken and _letters(lines[n].text) == wanted
        )
        if (line := next(titled, None)) is not None:
            headings[index].append(Heading(line, level, lines[line].text, is_that_line=True))
        else:
            line = below[0] if below else len(lines)
            headings[index].append(Heading(line, level, title, is_that_line=False))
    return headings


def _bookmarks(document: Any) -> Iterator[tuple[int, str, int, float | None]]:
    """Each bookmark's level, title and page, and its height on the page if it has one."""
    for bookmark in document.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            view, position = target.get_view()
            top = position[1] if view == raw.PDFDEST_VIEW_XYZ and position[1:] else None
            yield bookmark.level + 1, CONTROLS.sub("", bookmark.get_title()), index, top or None


def _letters(title: str) -> str:
    """A title without its number and punctuation."""
    return re.sub(r"\W", "", re.sub(r"^(?:[a-z]?\.?\d[\d.]*\s+)", "", normalize(title)))


def _in_large_type(pages: list[list[Line]]) -> dict[int, list[Heading]]:
    characters: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        characters[line.size] += len(line.text)
    [(body, _)] = characters.most_common(1)
    sizes = sorted((size for size in characters if size > body * HEADING_SCALE), reverse=True)
    return {
        index: [
            Heading(number, sizes.index(line.size) + 1, line.text, is_that_line=True)
            for number, line in enumerate(lines)
            if line.size in sizes and _looks_like_heading(lines, number)
        ]
        for index, lines in enumerate(pages)
    }


def _looks_like_heading(lines: list[Line], number: int) -> bool:
    """Several lines in a row of one large size are a paragraph."""
    line, around = lines[number], lines[max(number - 1, 0) : number + 2]
    is_alone = sum(each.size == line.size for each in around) == 1
    return is_alone and len(line.text) <= LONGEST_HEADING and any(map(str.isalpha, line.text))
