"""Holds a meeting's model calls back while too much else is at work."""

import asyncio
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from functools import partial

from bot.llm.endpoint import Endpoint
from bot.meeting import commands as c
from bot.meeting.values import ALERT
from bot.project import Project
from bot.storage.log import Log
from bot.storage.semaphore import semaphore
from bot.storage.store import Store
from bot.text import counted


class Admission(AsyncExitStack):
    """Lasts while a worker drives the meeting, so one that waits for a person keeps nobody out."""

    def __init__(self, project: Project, store: Store, log: Log) -> None:
        super().__init__()
        self._project, self._store, self._log = project, store, log
        self._seated: set[str] = set()
        self._entering = asyncio.Lock()

    async def enter(self) -> None:
        """An alert is never queued behind people, and an experiment has a limit of its own."""
        state, caps = self._log.state, self._project.config.caps
        if state.start.experiment or state.start.by.platform == ALERT:
            return
        person, channel = state.payer, state.place.channel_id
        holders = (
            ("person", person.id, person.name, caps.of_person(person.id)),
            ("channel", channel, "this channel", caps.of_channel(channel)),
        )
        async with self._entering:
            for kind, holder, name, own in holders:
                if (seats := own.meetings_at_once) and kind not in self._seated:
                    why = f"{name} already has {counted(seats, 'meeting')} at work"
                    queue = partial(self._log.submit, c.Queue(why))
                    await self.enter_async_context(
                        semaphore(self._store, f"{kind}:{holder}", seats, queue)
                    )
                    self._seated.add(kind)

    def call(self, target: Endpoint) -> AbstractAsyncContextManager[None] | None:
        """An experiment's calls wait until no live meeting does."""
        if not target.calls_at_once:
            return None
        queue = partial(self._log.submit, c.Queue(f"the model {target.model} is busy"))
        gives_way = bool(self._log.state.start.experiment)
        return semaphore(
            self._store, f"model:{target.model}", target.calls_at_once, queue, gives_way
        )
