"""Cancelling work, and protecting work from being cancelled."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def unless(
    interruption: Coroutine[Any, Any, object], work: Coroutine[Any, Any, T]
) -> T | None:
    """Returns the work's result, or None if the interruption ends first. Errors are raised."""
    working, watching = asyncio.create_task(work), asyncio.create_task(interruption)
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        # The work is cancelled first, since the watcher may be what keeps its lease alive.
        await to_the_end(cancel(working, watching))
        # If both failed, as on a log that is gone, asyncio would report the one not raised here.
        for task in (working, watching):
            _ = task.cancelled() or task.exception()
    if not working.cancelled():
        return working.result()
    watching.result()
    return None


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Cancels each task in turn and waits for it. A task protects its clean-up by `to_the_end`."""
    for task in tasks:
        while not task.done():
            # Python 3.11's `wait_for`, which libraries use, can swallow a cancellation.
            task.cancel()
            await asyncio.wait([task], timeout=0.5)


async def to_the_end(
    work: Awaitable[object], *, on_cancel: Callable[[], object] = lambda: None
) -> None:
    """Finishes the work even if the caller is cancelled, and then passes the cancellation on."""
    task = asyncio.ensure_future(work)
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
            on_cancel()
    task.result()
    if cancelled:
        raise asyncio.CancelledError
