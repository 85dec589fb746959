"""Making and restoring backups. For the terminal."""

from typing import IO

from bot.app.application import App
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import Person
from bot.upkeep import backups, restoring
from bot.upkeep.backups import Row, read

__all__ = ["read"]


async def write(app: App, file: IO[bytes]) -> int:
    """Writes all that is stored. Returns the number of conversations."""
    return await backups.write(app.store, file)


async def restore(app: App, by: Person, rows: list[Row]) -> dict[str, list[ToolExecution]]:
    """Restores what `read` gave, and freezes writes. Returns each conversation's open writes."""
    return await restoring.restore(app.store, rows, by)
