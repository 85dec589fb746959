"""Writes rows of cells as a Markdown table."""

from collections.abc import Iterable
from itertools import takewhile, zip_longest


def table(rows: Iterable[Iterable[str]]) -> str:
    """A table whose header is its first row. Empty rows and columns are left out."""
    cleaned = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows)
    columns = filter(any, zip_longest(*filter(any, cleaned), fillvalue=""))
    filled = list(zip(*columns, strict=True))
    lines = [f"| {' | '.join(row)} |" for row in filled]
    return "\n".join([lines[0], "|-" * len(filled[0]) + "|", *lines[1:]]) if lines else ""


def titled_table(rows: list[list[str]]) -> str:
    """A sheet's table. Rows of one cell above the header, such as a title, stand before it."""
    titles = list(takewhile(lambda row: sum(bool(cell.strip()) for cell in row) < 2, rows))
    if len(titles) == len(rows):
        return table(rows)
    above = filter(None, ("".join(row).strip() for row in titles))
    return "\n\n".join([*above, table(rows[len(titles) :])])
