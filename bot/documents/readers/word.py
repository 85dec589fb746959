"""Word, through python-docx. It walks the XML, as `Document.paragraphs` skips much of it."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from bot.documents.outline import Outline
from bot.documents.readers.office import check_package
from bot.documents.readers.tables import table

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# A copy of a text box for older programs, and the old place of text that was moved.
REPEATED = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    f"{WORD}moveFrom",
)
NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
# How each part of an equation is written on one line.
MATH_PARTS = {
    "num": "({})/",
    "den": "({})",
    "sup": "^({})",
    "sub": "_({})",
    "rad": "√({})",
    "deg": "{}th root of ",
    "d": "({})",
    "oMath": "[Equation: {}]",
}


def read(content: bytes, name: str) -> Outline:
    """Reads headings, paragraphs, tables, equations and notes, with tracked changes accepted."""
    check_package(content, "DOCX")
    document, outline = Document(BytesIO(content)), Outline()
    styles = {style.style_id: style.name or "" for style in document.styles}
    lists = _Lists(document)
    for block in _blocks(document.element.body):
        if block.tag == f"{WORD}tbl":
            outline.add(table(map(_cells, _children(block, "tr"))))
        elif level := re.fullmatch(r"(?i)heading (\d)|title", styles.get(block.style, "")):
            outline.heading(int(level[1] or 1), _text(block))
        else:
            is_item = block.xpath("w:pPr/w:numPr") or "List" in styles.get(block.style, "")
            outline.add(
                f"{lists.marker(block)} {text}" if (text := _text(block)) and is_item else text
            )
    if notes := list(_notes(document.part)):
        outline.heading(1, "Notes")
        outline.add("\n".join(notes))
    return outline


class _Lists:
    """Counts the items of numbered lists, as Word stores no numbers."""

    def __init__(self, document: Any) -> None:
        self._styles = {each.styleId: each for each in document.styles.element.style_lst}
        self._counts: dict[str, dict[int, int]] = {}  # by list, then by level
        self._numbered: set[tuple[str, int]] = set()
        related = document.part.rels.values()
        for each in (each for each in related if each.reltype == RELATIONSHIP_TYPE.NUMBERING):
            self._numbered = set(_numbered_levels(parse_xml(each.target_part.blob)))

    def marker(self, paragraph: Any) -> str:
        """The next number of the paragraph's list, or a bullet."""
        owners = [
            each for each in (paragraph, self._styles.get(paragraph.style)) if each is not None
        ]
        ids = [each for owner in owners for each in owner.xpath("w:pPr/w:numPr/w:numId/@w:val")]
        level = int(next(iter(paragraph.xpath("w:pPr/w:numPr/w:ilvl/@w:val")), 0))
        if not ids or (ids[0], level) not in self._numbered:
            return "-"
        outer = {n: count for n, count in self._counts.get(ids[0], {}).items() if n <= level}
        self._counts[ids[0]] = counts = outer | {level: outer.get(level, 0) + 1}
        return "".join(f"{counts[n]}." for n in sorted(counts))


def _numbered_levels(numbering: Any) -> Iterator[tuple[str, int]]:
    """Each list's id, with each of its levels that has numbers or letters."""
    counted = 'w:lvl[w:numFmt/@w:val != "bullet" and w:numFmt/@w:val != "none"]/@w:ilvl'
    for each in numbering.num_lst:
        kind = f"w:abstractNum[@w:abstractNumId = {each.abstractNumId.val}]"
        yield from ((str(each.numId), int(n)) for n in numbering.xpath(f"{kind}/{counted}"))


def _blocks(element: Any) -> Iterator[Any]:
    return _children(element, "p", "tbl")


def _children(element: Any, *names: str) -> Iterator[Any]:
    """The children of these names, also those inside content controls and tracked changes."""
    for child in element:
        if child.tag in (f"{WORD}{name}" for name in names):
            yield child
        else:
            yield from _children(child, *names)


def _cells(row: Any) -> Iterator[str]:
    for cell in _children(row, "tc"):
        yield " ".join(map(_text, _children(cell, "p")))
        yield from [""] * (cell.grid_span - 1)


def _text(element: Any) -> str:
    tag = str(element.tag)
    if tag in REPEATED:
        return ""
    if tag == f"{MATH}t":
        return element.text or ""
    if tag == f"{MATH}naryPr":  # of a sum or an integral
        sign = element.find(f"{MATH}chr")
        return "∫" if sign is None else str(sign.get(f"{MATH}val"))
    if (kind := tag.removeprefix(WORD).removesuffix("Reference")) in NOTES:
        return f"[{kind} {element.get(f'{WORD}id')}]"
    inner = "".join(map(_text, element))
    if tag == f"{WORD}r":
        return f"{element.text}{inner}"
    if tag == f"{WORD}txbxContent":
        return "".join(f"\n{_text(each)}\n" for each in element)
    return MATH_PARTS.get(tag.removeprefix(MATH), "{}").format(inner) if inner else ""


def _notes(part: Any) -> Iterator[str]:
    for kind, relation in NOTES.items():
        for related in (each for each in part.rels.values() if each.reltype == relation):
            for note in parse_xml(related.target_part.blob):
                if text := " ".join(map(_text, _children(note, "p"))).strip():
                    yield f"[{kind} {note.get(f'{WORD}id')}] {text}"
