"""What a process does for as long as it serves: steps, recurring work and delivery."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from docket import Cron, Perpetual
from redis.exceptions import RedisError

from bot.app.application import App
from bot.archive import filing
from bot.experiments import records, running
from bot.experiments.records import ExperimentRecord
from bot.llm.tokens import encoding
from bot.schedules.clock import Clock
from bot.spaces import cel
from bot.storage import formats
from bot.storage.log import STEPS
from bot.storage.tasks import experiment_name
from bot.upkeep import retention
from bot.worker import file_watcher
from bot.worker.periodic import Jobs, Periodic
from bot.worker.queues import Job, Queues

TICK_SECONDS = 1.0
RETENTION = "17 * * * *"
EXPERIMENTS_AT_ONCE = 4  # in workers; later ones wait

ExperimentJob = Callable[[ExperimentRecord], Coroutine[Any, Any, Any]]


def load_slow_parts() -> None:
    """Loads what would otherwise hold up the first click."""
    encoding()
    cel.names_in("true")


@dataclass(frozen=True)
class Service:
    """A process's share of the work that all replicas divide among themselves."""

    _app: App
    _queues: Queues

    def duties(self) -> list[Coroutine[Any, Any, None]]:
        """A worker's duties. They run side by side until cancelled. If one ends, all should."""
        project, store, driver = self._app.project, self._app.store, self._app.driver
        clock, oldest = Clock(project, store), partial(records.running, store, EXPERIMENTS_AT_ONCE)

        async def tick(jobs: Jobs) -> None:
            jobs.start("schedules", clock.tick)
            await self._start_each(oldest, partial(running.work, driver), jobs)

        async def clean_up(_: Jobs) -> None:
            await retention.expire(project, store, time.time())

        async def file_old_meetings() -> None:
            """After an upgrade there may be more than a reader of the archive waits for."""
            with suppress(RedisError):
                await filing.catch_up(store, math.inf)
            await asyncio.Future()

        periodic = [
            Periodic("tick", _every(TICK_SECONDS), tick),
            Periodic("retention", Cron(RETENTION), clean_up),
        ]
        return [
            self._queues.work(STEPS, driver.drive, periodic),
            file_watcher.watch(project),
            formats.watch(store.redis),
            file_old_meetings(),
        ]

    async def deliver(self, platform: str, meeting: Job, experiment: ExperimentJob) -> None:
        """Until cancelled, calls these for each thread of a platform that is not up to date."""
        store = self._app.store

        async def leased(record: ExperimentRecord) -> None:
            name = experiment_name(record.experiment.id)
            await store.under_lease(platform, name, partial(experiment, record), 0)

        post = partial(self._start_each, partial(records.due, store, platform), leased)
        await self._queues.work(
            platform, meeting, [Periodic("experiments", _every(2 * TICK_SECONDS), post)]
        )

    async def _start_each(
        self, wanting: Callable[[], Awaitable[list[str]]], job: ExperimentJob, jobs: Jobs
    ) -> None:
        async def run(name: str) -> None:
            if record := await records.load(self._app.store, name):
                await job(record)

        for name in await wanting():
            jobs.start(experiment_name(name), partial(run, name))


@asynccontextmanager
async def open_service(app: App) -> AsyncIterator[Service]:
    """Meanwhile, this process wakes workers for whatever it appends."""
    async with Queues(app.store) as queues:
        yield Service(app, queues)


def _every(seconds: float) -> Perpetual:
    return Perpetual(timedelta(seconds=seconds), automatic=True)
