"""Keeps a connection's own task running beside the work that depends on it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any


@asynccontextmanager
async def watching(*watchers: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs the watchers beside the block. If one raises, the block ends with that error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(watcher) for watcher in watchers]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
