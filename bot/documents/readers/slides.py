"""PowerPoint, through python-pptx."""

from collections.abc import Iterator
from io import BytesIO
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.parts.chart import ChartPart
from pptx.shapes.group import GroupShape

from bot.documents.outline import Outline
from bot.documents.readers.office import check_package
from bot.documents.readers.tables import table


def read(content: bytes, name: str) -> Outline:
    """Reads each slide's title, text, tables, the data of its charts, and its notes."""
    check_package(content, "PPTX")
    outline = Outline()
    for number, slide in enumerate(Presentation(BytesIO(content)).slides, 1):
        outline.move_to(f"Slide {number}")
        if (title := slide.shapes.title) is not None and title.has_text_frame:
            outline.heading(1, title.text_frame.text)
        for shape in slide.shapes:
            for block in () if shape == title else _blocks(shape):
                outline.add(block)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            outline.add(f"Notes: {_lines(notes)}")
    return outline


def _blocks(shape: Any) -> Iterator[str]:
    if isinstance(shape, GroupShape):
        yield from (block for member in shape.shapes for block in _blocks(member))
    elif shape.has_text_frame:
        yield _lines(shape.text_frame)
    elif getattr(shape, "has_table", False):
        yield table((cell.text for cell in row.cells) for row in shape.table.rows)
    elif getattr(shape, "has_chart", False):
        yield from _chart(shape.chart_part)
    elif shape.element.xpath(".//*[local-name()='relIds']"):
        yield "[A diagram is left out]"
    elif described := shape.element.xpath(".//p:cNvPr/@descr"):
        yield f"[Picture: {described[0]}]"


def _lines(frame: Any) -> str:
    lines = ("  " * each.level + each.text.replace("\v", "\n") for each in frame.paragraphs)
    return "\n".join(line for line in lines if line.strip())


def _chart(part: ChartPart) -> Iterator[str]:
    chart = part.chart
    yield f"[Chart: {chart.chart_title.text_frame.text}]" if chart.has_title else "[Chart]"
    try:
        for plot in chart.plots:
            columns = [(series.name, *series.values) for series in plot.series]
            rows = zip_longest(("", *plot.categories), *columns)
            yield table((_shown(cell) for cell in row) for row in rows)
    except (NotImplementedError, ValueError):  # python-pptx does not know every type of chart
        yield "[Its data is left out]"


def _shown(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell or "")
