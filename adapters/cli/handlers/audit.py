"""`greenroom audit` and `greenroom freeze`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.process import with_any_config
from adapters.json_lines import print_json
from adapters.spreadsheets import as_text, write_csv
from adapters.terminal.keyboard import terminal_caller
from adapters.terminal.render import plain
from bot.app import requests
from bot.app.audit import COLUMNS, rows
from bot.errors import UserError
from bot.project import Project
from bot.text import shorten

TABLE = ("asked_at", "asked_by", "tool", "arguments", "decided_by", "outcome", "result")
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
        headers = (Column(name.replace("_", " ").capitalize(), overflow="fold") for name in TABLE)
        table, is_empty = Table(*headers, show_lines=True), False
        for row in some:
            table.add_row(*(plain(shorten(as_text(row[name]), 200)) for name in TABLE))
        console.print(table)
    if is_empty:
        console.print("No write has been asked for yet.")


def set_freeze(lift: bool) -> None:
    """Freezes all writes, or lifts the freeze."""
    project = Project()
    paths = project.data_folder, project.config_file.path
    if not (project.settings.redis_url or any(path.exists() for path in paths)):
        raise UserError(f"{project.folder} is not a project folder, so this would freeze nothing.")
    with_any_config(lambda app: requests.set_freeze(app, terminal_caller(), frozen=not lift))
    frozen = f"All writes of {project.folder} are frozen. Lift that with --lift."
    print("Writes can be approved again." if lift else frozen)
