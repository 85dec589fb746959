"""`greenroom audit` and `greenroom freeze`."""

import csv
import sys
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.handlers.conversations import chosen, conversation, every_conversation
from adapters.cli.process import with_records
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import plain, printable
from adapters.terminal.views import json_line, print_json
from bot.errors import UserError
from bot.project import Project
from bot.storage import freeze
from bot.storage.audit import COLUMNS, kept, kept_rows, rows
from bot.storage.store import Store
from bot.text import shorten

TABLE = ("asked_at", "asked_by", "tool", "arguments", "decided_by", "outcome", "result")


def audit(names: list[str], form: str, reads: bool) -> None:
    found = with_records(lambda store: _rows(store, names, reads))
    found.sort(key=lambda row: row["asked_at"])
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
        project.settings.redis_url or project.data_folder.exists() or project.config_path.exists()
    ):
        raise UserError(f"{project.folder} is no project folder, so this would freeze nothing.")
    with_records(freeze.lift if lift else lambda store: freeze.freeze(store, current_user()))
    print(
        "Writes can be approved again."
        if lift
        else f"All writes of {project.folder} are frozen. Lift that with --lift."
    )


def whole_id(name: str, ids: Iterable[str]) -> str:
    found = {each for each in ids if name.strip() and each.startswith(name.strip())}
    if len(found) != 1:
        which = "Several conversations start" if found else "No conversation starts"
        raise UserError(f"{which} with '{name}'. See 'greenroom list'.")
    return found.pop()


async def _rows(store: Store, names: list[str], reads: bool) -> list[dict[str, Any]]:
    """Logs are read before what is kept of removed ones, so one that expires now is not missed."""
    if names:
        stored, gone = await every_conversation(store), await kept(store)
        wanted = dict.fromkeys(whole_id(name, [*stored, *gone]) for name in names)
        logs = [await conversation(store, each) for each in wanted if each not in gone]
        gone = [each for each in gone if each in wanted]
    else:
        logs, gone = await chosen(store, []), await kept(store)
    found = {each: await kept_rows(store, each) for each in gone}
    found |= {log.id: list(rows(log, reads)) for log in logs}
    return [row for each in found.values() for row in each]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(value)
    return value or "" if isinstance(value, str | None) else json_line(value)


def cell(value: Any) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(_text(value))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
