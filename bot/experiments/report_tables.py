"""Lays out a table of results so that it fits the width of the report's page."""

import math
import re
from dataclasses import dataclass

from bot.experiments.tables import ResultTable

MOST_COLUMNS = 8
NAMING_COLUMNS = 2  # the first ones, which say what a row is about
_NUMBER = r"[-+]?\d[\d,.]{0,14}(?:e[-+]\d{1,3}|%)?"
_ESTIMATE = re.compile(rf"({_NUMBER})(?: (\({_NUMBER} to {_NUMBER}\)))?")


@dataclass(frozen=True)
class TableCell:
    """A cell's text. A number may not be broken across lines, and its interval goes below it."""

    text: str
    is_number: bool = False
    interval: str = ""


@dataclass(frozen=True)
class TablePart:
    """Some of a table's columns."""

    header: list[str]
    rows: list[list[TableCell]]


def parts(table: ResultTable) -> list[TablePart]:
    """Split a wide table into parts of similar width, which each repeat the naming columns."""
    rest = range(NAMING_COLUMNS, len(table.header))
    size = math.ceil(len(rest) / math.ceil(len(rest) / (MOST_COLUMNS - NAMING_COLUMNS)))
    chosen = ([*range(NAMING_COLUMNS), *rest[n : n + size]] for n in range(0, len(rest), size))
    return [
        TablePart(
            [table.header[n] for n in columns],
            [[_cell(row[n]) for n in columns] for row in table.rows],
        )
        for columns in chosen
    ]


def _cell(text: str) -> TableCell:
    found = _ESTIMATE.fullmatch(text)
    return TableCell(found[1], True, found[2] or "") if found else TableCell(text)
