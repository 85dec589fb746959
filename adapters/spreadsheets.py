"""Rows as CSV that a spreadsheet opens as text, and never runs."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from adapters.json_lines import json_line
from bot.text import printable


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """A whole file."""
    write_csv(text := io.StringIO(), columns, rows)
    return text.getvalue()


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Writes a file a row at a time. With the mark in front, Excel reads it as UTF-8."""
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([cell(row[name]) for name in columns] for row in rows)


def as_text(value: Any) -> str:
    """A value of a row, in words."""
    if isinstance(value, list):
        return "; ".join(value)
    return value or "" if isinstance(value, str | None) else json_line(value)


def cell(value: Any) -> str:
    """A value as a CSV cell, escaped so that a spreadsheet won't run it as a formula."""
    text = printable(as_text(value))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
