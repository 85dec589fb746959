"""`greenroom audit` and `greenroom freeze`."""

import csv
import sys
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.process import with_records
from adapters.cli.records import chosen
from adapters.terminal.keyboard import whoever_runs_this
from adapters.terminal.render import plain, printable
from adapters.terminal.views import json_line, print_json
from bot.errors import Mistake
from bot.project import Project
from bot.runtime import freezing
from bot.runtime.audit import COLUMNS, rows
from bot.text import shorten

TABLE = ("asked_at", "asked_by", "tool", "arguments", "decided_by", "outcome", "result")


def audit(names: list[str], form: str, reads: bool) -> None:
    logs = with_records(lambda store: chosen(store, names))
    found = sorted(
        (row for log in logs for row in rows(log, reads)), key=lambda row: row["asked_at"]
    )
    if form == "jsonl":
        for row in found:
            print_json(row)
    elif form == "csv":
        # With the mark in front, Excel reads it as UTF-8.
        print("\ufeff", end="")
        csv.writer(sys.stdout).writerows(
            [COLUMNS, *([_cell(row[c]) for c in COLUMNS] for row in found)]
        )
    else:
        headers = (Column(name.replace("_", " ").capitalize(), overflow="fold") for name in TABLE)
        table = Table(*headers, show_lines=True)
        for row in found:
            table.add_row(*(plain(shorten(_text(row[name]), 200)) for name in TABLE))
        Console().print(table if found else "No write has been asked for yet.")


def freeze(lift: bool) -> None:
    project = Project()
    if not (
        project.settings.redis_url or project.data_folder.exists() or project.config_path.exists()
    ):
        raise Mistake(f"{project.folder} is no project folder, so this would freeze nothing.")
    with_records(
        freezing.lift if lift else lambda store: freezing.freeze(store, whoever_runs_this())
    )
    print(
        "Writes can be approved again."
        if lift
        else f"All writes of {project.folder} are frozen. Lift that with --lift."
    )


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(value)
    return value or "" if isinstance(value, str | None) else json_line(value)


def _cell(value: Any) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(_text(value))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
