"""Work that goes on after a message was acknowledged, for as long as its connection does."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from bot.cancellation import cancel, to_the_end


class BackgroundTasks:
    """A set of running tasks that can be cancelled together."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Starts a task, and keeps a reference to it until it ends."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def cancel_all(self) -> None:
        """Cancels all tasks. Call it while still connected, so that each can tell its user."""
        while self._tasks:
            await to_the_end(asyncio.gather(*map(cancel, self._tasks)))
