"""Work that goes on after a message was acknowledged, for as long as its connection does."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from bot.cancellation import cancel, to_the_end


class BackgroundTasks:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def cut_short(self) -> None:
        """Call it while the platform can still be reached, so that each can say so."""
        while self._tasks:
            await to_the_end(asyncio.gather(*map(cancel, self._tasks)))
