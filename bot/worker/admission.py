"""Delays a meeting's model calls while too many meetings or calls are running."""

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
from bot.worker.back_pressure import Pacer


class Admission(AsyncExitStack):
    """Holds a meeting's slots while a worker drives it, and not while it waits for a person."""

    def __init__(self, project: Project, store: Store, log: Log, pacer: Pacer) -> None:
        super().__init__()
        self._project, self._store, self._log, self._pacer = project, store, log, pacer
        self._held: set[str] = set()
        self._entering = asyncio.Lock()

    async def enter(self) -> None:
        """Waits for CPU, and for the person's and the channel's slots. Alerts wait for nothing."""
        state, caps = self._log.state, self._project.config.caps
        if state.start.by.platform == ALERT:
            return
        await self._pacer.wait()
        if state.start.experiment:
            return
        person, channel = state.payer, state.place.channel_id
        holders = (
            ("person", person.id, person.name, caps.of_person(person.id)),
            ("channel", channel, "this channel", caps.of_channel(channel)),
        )
        async with self._entering:
            for kind, holder, name, own in holders:
                if (limit := own.meetings_at_once) and kind not in self._held:
                    why = f"{name} already has {counted(limit, 'meeting')} at work"
                    queue = partial(self._log.submit, c.QueueCall(why))
                    slot = semaphore(self._store, f"{kind}:{holder}", limit, queue)
                    await self.enter_async_context(slot)
                    self._held.add(kind)

    def call(self, target: Endpoint) -> AbstractAsyncContextManager[None] | None:
        """The semaphore for a call to this model, if it has a limit. Experiments go last."""
        if not target.calls_at_once:
            return None
        queue = partial(self._log.submit, c.QueueCall(f"the model {target.model} is busy"))
        name, gives_way = f"model:{target.model}", bool(self._log.state.start.experiment)
        return semaphore(self._store, name, target.calls_at_once, queue, gives_way)
