"""Three ways to show a table: as itself, as aligned monospace, or as a list."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from markdown_it import MarkdownIt

from adapters.chat.markdown.blocks import Group, Paragraph, Row, Table
from adapters.chat.markdown.cut import Fits, cut
from adapters.chat.markdown.escape import fence

# The limits of Slack's table block, which a table in a `markdown` block turns into.
_MOST_COLUMNS = 20
_MOST_ROWS = 99  # and the header
_PHONE_WIDTH = 40
_LONGEST_LABELS = 300

_INLINE = MarkdownIt("commonmark", {"html": False})
_LINK = re.compile(r"https?://|mailto:|<[^\s<>]+@", re.IGNORECASE)


def native(table: Table, fits: Fits) -> list[str]:
    """The table in parts that each have the header, or none if that cannot be done."""
    if len(table.header) > _MOST_COLUMNS:
        return []
    header, rules, *rows = map(_piped, (table.header, table.rules, *table.rows))
    batches = [
        _headed(rows[first : first + _MOST_ROWS], header + rules, str.rstrip, fits)
        for first in range(0, len(rows) or 1, _MOST_ROWS)
    ]
    return [part for batch in batches for part in batch] if all(batches) else []


def monospace(table: Table, fits: Fits) -> list[str]:
    """The table as code blocks, or none if it would wrap on a phone or disable a link."""
    rows = (table.header, *table.rows)
    if any(_LINK.search(cell) for row in rows for cell in row):
        return []
    plain = [[_plain(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*plain, strict=True)]
    rule = "  ".join("-" * width for width in widths)
    if len(rule) > _PHONE_WIDTH:
        return []
    header, *body = (_aligned(row, widths, table.rules) for row in plain)
    return _headed(body, f"{header}{rule}\n", lambda text: fence(text, ""), fits)


def listed(table: Table) -> Group:
    """A list item for each row, with a "header: value" line for each cell."""
    items: Iterable[str]
    if table.rows and sum(map(len, table.header)) <= _LONGEST_LABELS:
        items = ("\n".join(map(_labelled, table.header, row)) for row in table.rows)
    else:  # repeating such a header would bury the values
        items = (" | ".join(row) for row in (table.header, *table.rows))
    return Group("", tuple(Group("- ", (Paragraph(item),)) for item in items))


def _headed(rows: list[str], header: str, wrap: Callable[[str], str], fits: Fits) -> list[str]:
    def part_fits(body: str) -> bool:
        return fits(wrap(header + body))

    if not all(map(part_fits, ["", *rows])):
        return []
    return [wrap(header + body) for body in cut("".join(rows), part_fits)]


def _piped(row: Row) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n"


def _labelled(label: str, value: str) -> str:
    return f"**{label.replace('**', '')}:** {value}".rstrip() if label else value


def _plain(cell: str) -> str:
    """The cell without the markup that a code block would show raw."""
    if not re.search(r"[*_`\\&]", cell):
        return cell
    return "".join(span.content for span in _INLINE.parseInline(cell)[0].children or [])


def _aligned(row: Sequence[str], widths: list[int], rules: Row) -> str:
    cells = []
    for cell, width, rule in zip(row, widths, rules, strict=True):
        padding = " " * (width - _width(cell))
        cells.append(padding + cell if rule[0] == "-" and rule[-1] == ":" else cell + padding)
    return "  ".join(cells).rstrip() + "\n"


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )
