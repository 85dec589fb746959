"""Making and restoring backups. For the terminal."""

from collections.abc import Iterable
from typing import IO

from bot.app.application import App
from bot.meeting.values import Person
from bot.upkeep import backups, restoring
from bot.upkeep.backups import Row, read

__all__ = ["read"]


async def write(app: App, file: IO[bytes]) -> int:
    """Writes all that is stored. Returns the number of conversations."""
    return await backups.write(app.store, file)


async def restore(app: App, by: Person, rows: Iterable[Row]) -> restoring.Restored:
    """Restores what `read` gave, and freezes writes."""
    return await restoring.restore(app.store, rows, by)
