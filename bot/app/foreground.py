"""Holding a meeting in the caller's own process, as the terminal does, instead of in a worker."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from bot.app.application import App
from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting.values import Person
from bot.storage import keys, replication
from bot.storage.log import STEPS, Log


class HeldElsewhereError(UserError):
    """Another process holds the meeting."""

    def __init__(self, log: Log) -> None:
        super().__init__(f"Another process drives this meeting. See 'greenroom show {log.id}'.")


async def hold(app: App, log: Log, work: Callable[[], Coroutine[Any, Any, bool]]) -> None:
    """Does the work while no other process drives the meeting. The work calls `drive`."""
    store, held = app.store, None
    await replication.fault(store)  # so that a replica which is lost meanwhile is missed
    while held is None:  # after Ctrl-Z or a laptop's sleep, the lease has to be taken again
        held = await store.under_lease(STEPS, log.id, work, store.lease_seconds + 1)
    if not held:
        raise HeldElsewhereError(log)


async def drive(app: App, log: Log, on_text: Callable[[int, str], None] | None) -> None:
    """Takes the meeting's steps until it ends or waits. `on_text` gets turns as they grow."""
    for reading in log.state.inbox.unread:  # the process that was to store them is gone
        lost = "The attached files were lost, as Greenroom was interrupted. Start a new meeting."
        await log.submit(c.FinishReading(reading, (), (lost,)))
    await app.driver.drive(log, on_text)


async def interrupt(log: Log, by: Person) -> None:
    """Stops the meeting, and cancels every write that has not begun."""
    with suppress(RefusedError):
        await log.submit(c.Stop(by))
    for execution in log.state.unfinished:
        if not execution.began:  # a second run, asked for after the end
            await log.submit(c.FinishTool(execution.id, "cancelled", ""))


async def has_live_driver(app: App, log: Log, tell: Callable[[str], None]) -> bool:
    """Whether another process holds it. A live one renews its lease; a killed one's runs out."""
    redis, lease = app.store.redis, keys.lease(STEPS, log.id)
    left, length = await redis.pttl(lease), log.length
    if left > 0:
        tell(f"Waiting up to {left // 1000 + 1} s for its last process to let go.")
    while left > 0:
        await asyncio.sleep(0.1)
        before, left = left, await redis.pttl(lease)
        await log.refresh()
        if left > before or log.length > length:
            return True
    return False
