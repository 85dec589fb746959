"""Looks for schedules that are due. Any worker may do so, as none keeps anything to itself."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

import structlog
from redis.exceptions import RedisError

from bot.project import Project
from bot.schedules import firing, from_config, stored
from bot.storage import keys
from bot.storage.log import Log
from bot.storage.store import Store
from bot.worker import file_watcher

logger = structlog.get_logger()

PAUSE_AFTER_ERROR = 60

FOLLOWED = keys.schedules("followed")  # string: missing if Redis has lost the config's schedules


class Clock:
    """Fires the schedules that are due, and takes up edits to those in the config."""

    def __init__(self, project: Project, store: Store) -> None:
        self._project, self._store = project, store
        self._followed: tuple[object, ...] = ()
        self._resting: dict[str, float] = {}  # until when a schedule, or the config, is left alone
        self._awaited: list[Log | None] = []  # held on to, so that each is not read anew

    async def tick(self) -> None:
        """With nothing due, it is one call to Redis."""
        self._resting = {key: end for key, end in self._resting.items() if end > time.monotonic()}
        await self._attempt("config", self._follow_config)
        self._awaited = [
            await self._attempt(key, partial(firing.attend, self._project, self._store, key))
            for key in await stored.due(self._store, time.time())
        ]

    async def _follow_config(self) -> None:
        """Only after an edit, so that replicas whose files differ don't undo each other's work."""
        project, redis = self._project, self._store.redis
        files = project.config, project.templates.current()
        was_wiped = files[0].schedules and not await redis.exists(FOLLOWED)
        if was_wiped or files != self._followed:
            await from_config.follow_config(project, self._store)
            if files[0].schedules:
                await redis.set(FOLLOWED, 1)
            self._followed = files
        self._resting["config"] = time.monotonic() + file_watcher.SECONDS

    async def _attempt(self, key: str, work: Callable[[], Awaitable[Log | None]]) -> Log | None:
        """A fault in one schedule holds up no other."""
        try:
            return None if key in self._resting else await work()
        except RedisError:
            raise
        except Exception:
            logger.exception("A schedule met a fault, and will be tried again", schedule=key)
            self._resting[key] = time.monotonic() + PAUSE_AFTER_ERROR
            return None
