"""Reading the audit of writes. For the terminal."""

from typing import Any

from bot.app.application import App
from bot.app.conversations import every_id, find, find_all, whole_id
from bot.storage import audit
from bot.storage.audit import COLUMNS

__all__ = ["COLUMNS"]


async def rows(app: App, names: list[str], *, reads: bool) -> list[dict[str, Any]]:
    """The writes of these conversations or of all, oldest first; with `reads`, every tool call."""
    # Logs are read before what is kept of removed ones, so one that expires now is not missed.
    if names:
        stored, gone = await every_id(app), await audit.kept(app.store)
        wanted = dict.fromkeys(whole_id(name, [*stored, *gone]) for name in names)
        logs = [await find(app, each) for each in wanted if each not in gone]
        gone = [each for each in gone if each in wanted]
    else:
        logs, gone = await find_all(app, []), await audit.kept(app.store)
    found = {each: await audit.kept_rows(app.store, each) for each in gone}
    found |= {log.id: list(audit.rows(log, reads)) for log in logs}
    return sorted((row for each in found.values() for row in each), key=lambda r: r["asked_at"])
