"""Whether this process can do its job. `/readyz`, metrics, the log and `doctor` ask here."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import structlog
from redis.exceptions import RedisError

from bot.app.application import App
from bot.storage import replication
from bot.storage.redis_errors import SILENT, Diagnosis, diagnosis
from bot.storage.wake_ups import Listener

logger = structlog.get_logger()

PROBE_SECONDS = 2  # a handler waits no longer either
WATCH_SECONDS = 10
NO_WAKE_UP = Diagnosis(
    "Redis takes writes, but no wake-up comes through the queue.",
    "Let this user run BLMPOP, also through any proxy.",
)


class Probe(NamedTuple):
    """What came of sending a wake-up through Redis."""

    takes_writes: bool
    fault: Diagnosis | None

    @property
    def wakes(self) -> bool:
        return not self.fault


async def probe(listeners: Sequence[Listener]) -> Probe:
    """Writes a wake-up for each listener, and waits for all to arrive."""
    sent: list[asyncio.Event] = []
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            sent = [await each.send_probe() for each in listeners]
            for arrived in sent:
                await arrived.wait()
    except RedisError as error:
        return Probe(False, diagnosis(error))
    except TimeoutError:
        return Probe(True, NO_WAKE_UP) if sent else Probe(False, SILENT)
    return Probe(True, None if sent else NO_WAKE_UP)


class Health:
    """The health of a process that serves."""

    def __init__(self, app: App) -> None:
        self.writes_fault = ""  # why no approved write could run, at the last look
        self._app = app
        self._listeners: list[Listener] = []

    @contextmanager
    def including(self, listener: Listener) -> Iterator[None]:
        """Meanwhile, the process is healthy only if this listener is woken."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def probe(self) -> Probe:
        """Tries each of this process's queues now."""
        return await probe(list(self._listeners))

    async def watch(self) -> None:
        """Logs each fault when it begins, and when all is well again."""
        before = ""
        await asyncio.sleep(0)  # so that the queue has begun to listen
        while True:
            with suppress(RedisError):
                self.writes_fault = await replication.fault(self._app.store)
            fault = (await self.probe()).fault
            unconfirmed = f"No approved write can run. {self.writes_fault}"
            now = str(fault) if fault else unconfirmed if self.writes_fault else ""
            if now and now != before:
                logger.error(now)
            elif before and not now:
                logger.info("Redis works again")
            before = now
            await asyncio.sleep(WATCH_SECONDS)
