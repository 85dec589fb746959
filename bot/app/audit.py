"""Reading the audit of writes. For the terminal."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from bot.app.application import App
from bot.app.conversations import every_id, every_log, find, whole_id
from bot.storage import audit
from bot.storage.audit import COLUMNS

__all__ = ["COLUMNS"]

Row = dict[str, Any]


async def rows(app: App, names: list[str], *, reads: bool) -> Iterator[Row]:
    """The writes of these conversations or of all, oldest first; with `reads`, every tool call."""
    found = _SortedRows()
    # Logs are read before what is kept of removed ones, so one that expires now is not missed.
    if names:
        stored, gone = await every_id(app), await audit.kept(app.store)
        wanted = dict.fromkeys(whole_id(name, [*stored, *gone]) for name in names)
        for conversation in (each for each in wanted if each not in gone):
            found.add(conversation, audit.rows(await find(app, conversation), reads))
        gone = [each for each in gone if each in wanted]
    else:
        async for log in every_log(app):
            found.add(log.id, audit.rows(log, reads))
        gone = await audit.kept(app.store)
    for conversation in gone:
        found.add(conversation, await audit.kept_rows(app.store, conversation))
    return iter(found)


class _SortedRows:
    """Sorts rows in a temporary database, as a year of them may not fit in memory."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute(
            "CREATE TABLE audit (conversation, number, time, row, UNIQUE (conversation, number))"
        )

    def add(self, conversation: str, rows: Iterable[Row]) -> None:
        """A conversation that is added again keeps its first rows."""
        values = ((conversation, n, r["asked_at"], json.dumps(r)) for n, r in enumerate(rows))
        self._database.executemany("INSERT OR IGNORE INTO audit VALUES (?, ?, ?, ?)", values)

    def __iter__(self) -> Iterator[Row]:
        with closing(self._database):
            for (row,) in self._database.execute("SELECT row FROM audit ORDER BY time, rowid"):
                yield json.loads(row)
