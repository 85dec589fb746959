"""`greenroom audit` and `greenroom freeze`."""

import csv
import sys
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.process import with_any_config
from adapters.json_lines import json_line, print_json
from adapters.terminal.keyboard import terminal_caller
from adapters.terminal.render import plain, printable
from bot.app import requests
from bot.app.audit import COLUMNS, rows
from bot.errors import UserError
from bot.project import Project
from bot.text import shorten

TABLE = ("asked_at", "asked_by", "tool", "arguments", "decided_by", "outcome", "result")


def audit(names: list[str], form: str, reads: bool) -> None:
    found = with_any_config(lambda app: rows(app, names, reads=reads))
    if form == "jsonl":
        for row in found:
            print_json(row)
    elif form == "csv":
        # With the mark in front, Excel reads it as UTF-8.
        print("\ufeff", end="")
        csv.writer(sys.stdout).writerows(
            [COLUMNS, *([cell(row[c]) for c in COLUMNS] for row in found)]
        )
    else:
        headers = (Column(name.replace("_", " ").capitalize(), overflow="fold") for name in TABLE)
        table = Table(*headers, show_lines=True)
        for row in found:
            table.add_row(*(plain(shorten(_text(row[name]), 200)) for name in TABLE))
        Console().print(table if found else "No write has been asked for yet.")


def set_freeze(lift: bool) -> None:
    project = Project()
    if not (
        project.settings.redis_url
        or project.data_folder.exists()
        or project.config_file.path.exists()
    ):
        raise UserError(f"{project.folder} is no project folder, so this would freeze nothing.")
    with_any_config(lambda app: requests.set_freeze(app, terminal_caller(), frozen=not lift))
    print(
        "Writes can be approved again."
        if lift
        else f"All writes of {project.folder} are frozen. Lift that with --lift."
    )


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(value)
    return value or "" if isinstance(value, str | None) else json_line(value)


def cell(value: Any) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(_text(value))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
