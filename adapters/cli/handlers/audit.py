"""`greenroom audit`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.bootstrap import with_any_config
from adapters.json_lines import print_json
from adapters.spreadsheets import as_text, write_csv
from adapters.terminal.render import plain
from bot.app.audit import COLUMNS, rows
from bot.text import shorten

# Three columns fit in a terminal of 80. Each has these fields, one on a line.
TABLE = {
    "Asked": {"asked_at": "{}", "asked_by": "by {}", "conversation": "in {}"},
    "Call": {"tool": "{}", "arguments": "{}"},
    "Outcome": {"outcome": "{}", "decided_by": "decided by {}", "result": "{}"},
}
TABLE_ROWS = 100


def audit(names: list[str], form: str, reads: bool) -> None:
    """Prints the audit as a table, JSON Lines or CSV."""
    found = with_any_config(lambda app: rows(app, names, reads=reads))
    if form == "jsonl":
        for row in found:
            print_json(row)
    elif form == "csv":
        write_csv(sys.stdout, COLUMNS, found)
    else:
        _print_tables(found)


def _print_tables(found: Iterator[dict[str, Any]]) -> None:
    """A table is laid out in memory, so a long audit is several."""
    console, is_empty = Console(), True
    while some := list(islice(found, TABLE_ROWS)):
        headers = (Column(name, overflow="fold") for name in TABLE)
        table, is_empty = Table(*headers, show_lines=True), False
        for row in some:
            table.add_row(*(plain(_cell(row, fields)) for fields in TABLE.values()))
        console.print(table)
    if is_empty:
        console.print("No write has been asked for yet.")


def _cell(row: dict[str, Any], fields: dict[str, str]) -> str:
    texts = {name: shorten(as_text(row[name]), 200) for name in fields}
    return "\n".join(fields[name].format(text) for name, text in texts.items() if text)
