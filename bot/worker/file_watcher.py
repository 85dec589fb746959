"""Notices edits to the project folder while a service runs."""

import asyncio
from contextlib import suppress

from bot.errors import UserError
from bot.project import Project

SECONDS = 5


async def watch(project: Project) -> None:
    """Reloads spaces regularly, to report a bad edit soon and to keep each last good version."""
    names: set[str] = set()
    while True:
        names.update(project.spaces.names)
        for name in names:
            with suppress(UserError):  # one that never was good is reported to whoever asks for it
                project.spaces.get(name)
            await asyncio.sleep(0)
        await asyncio.sleep(SECONDS)
