"""Work that is given up when something else happens first."""

import asyncio
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def unless(
    interruption: Coroutine[Any, Any, object], work: Coroutine[Any, Any, T]
) -> T | None:
    """The work's result, or None if the interruption came first. Either one's error is raised."""
    working, watching = asyncio.create_task(work), asyncio.create_task(interruption)
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        # The work goes first, since the watcher may be what keeps its lease alive.
        await to_the_end(cancel(working, watching))
        # If both failed, as on a log that is gone, asyncio would report the one not raised here.
        for task in (working, watching):
            _ = task.cancelled() or task.exception()
    if not working.cancelled():
        return working.result()
    watching.result()
    return None


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Ends each task in turn. What a task must finish first, it runs with `to_the_end`."""
    for task in tasks:
        while not task.done():
            # Python 3.11's `wait_for`, which libraries use, can swallow a cancellation.
            task.cancel()
            await asyncio.wait([task], timeout=0.5)


async def to_the_end(work: Awaitable[object]) -> None:
    """Finishes the work even if the caller is cancelled, and only then lets it be."""
    task = asyncio.ensure_future(work)
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    task.result()
    if cancelled:
        raise asyncio.CancelledError
