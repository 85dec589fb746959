"""Finds the schedules that are due. Any worker may do so, as all state is in Redis."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

import structlog
from redis.exceptions import RedisError

from bot import clock
from bot.project import Project
from bot.schedules import firing, from_config, stored
from bot.storage import keys
from bot.storage.log import Log
from bot.storage.store import Store
from bot.worker import file_watcher

logger = structlog.get_logger()

PAUSE_AFTER_ERROR = 60

FOLLOWED = keys.schedules("followed")  # string: missing if Redis has lost the config's schedules


class Scheduler:
    """Fires the schedules that are due, and applies edits to those in the config."""

    def __init__(self, project: Project, store: Store) -> None:
        self._project, self._store = project, store
        self._followed: tuple[object, ...] = ()
        self._skipped: dict[str, float] = {}  # until when a schedule, or the config, is skipped
        self._awaited: list[Log | None] = []  # keeps these logs in the store's cache

    async def tick(self) -> None:
        """Fires whatever is due now. With nothing due, it makes one call to Redis."""
        self._skipped = {key: end for key, end in self._skipped.items() if end > time.monotonic()}
        await self._attempt("config", self._follow_config)
        self._awaited = [
            await self._attempt(key, partial(firing.fire_if_due, self._project, self._store, key))
            for key in await stored.due(self._store, clock.now())
        ]

    async def _follow_config(self) -> None:
        """Applies the config only after an edit, or processes whose files differ would compete."""
        project, redis = self._project, self._store.redis
        files = project.config, project.templates.current()
        was_wiped = files[0].schedules and not await redis.exists(FOLLOWED)
        if was_wiped or files != self._followed:
            await from_config.follow_config(project, self._store)
            if files[0].schedules:
                await redis.set(FOLLOWED, 1)
            self._followed = files
        self._skipped["config"] = time.monotonic() + file_watcher.SECONDS

    async def _attempt(self, key: str, work: Callable[[], Awaitable[Log | None]]) -> Log | None:
        """Does the work unless it failed lately. An error in one schedule delays no other."""
        try:
            return None if key in self._skipped else await work()
        except RedisError:
            raise
        except Exception:
            logger.exception("A schedule failed, and will be tried again", schedule=key)
            self._skipped[key] = time.monotonic() + PAUSE_AFTER_ERROR
            return None
