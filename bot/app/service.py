"""What a process does for as long as it serves: steps, recurring work and delivery."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from redis.exceptions import OutOfMemoryError, RedisError

from bot import clock
from bot.app.application import App
from bot.app.health import Health
from bot.archive import filing
from bot.cancellation import unless
from bot.experiments import records, running
from bot.experiments.records import ExperimentRecord
from bot.llm.tokens import encoding
from bot.schedules.scheduler import Scheduler
from bot.spaces import cel
from bot.storage import format_version, keys, wake_ups
from bot.storage.log import STEPS
from bot.storage.tasks import experiment_name
from bot.upkeep import retention
from bot.worker import file_watcher
from bot.worker.periodic import Jobs, every
from bot.worker.queues import Job, Queue

TICK_SECONDS = 2.0  # between looks at schedules and experiments
TIMER_SECONDS, OLD_TIMER_SECONDS = 2.0, 15  # between looks at the timers that others have set
CLEAN_UP_SECONDS, CLEAN_UP_LOOK_SECONDS = 3300, 300  # so, at least once an hour
EXPERIMENTS_AT_ONCE = 4  # in workers; later ones wait

ExperimentJob = Callable[[ExperimentRecord], Coroutine[Any, Any, Any]]


def load_slow_parts() -> None:
    """Loads what would otherwise hold up the first click."""
    encoding()
    cel.names_in("true")


class Service:
    """A process's share of the work that all processes divide among themselves."""

    def __init__(self, app: App) -> None:
        self.health = Health(app)
        self._app = app

    def duties(self) -> list[Coroutine[Any, Any, None]]:
        """A worker's duties. They run side by side until cancelled. If one ends, all should."""
        project, store, driver = self._app.project, self._app.store, self._app.driver
        schedules = Scheduler(project, store)
        oldest = partial(records.running, store, EXPERIMENTS_AT_ONCE)
        experiments = partial(self._start_each, oldest, partial(running.work, driver))
        return [
            self._work(STEPS, driver.drive),
            self._ring_timers(),
            every(OLD_TIMER_SECONDS, "old timers", lambda _: wake_ups.adopt_old_timers(store)),
            every(TICK_SECONDS, "schedules", lambda _: schedules.tick()),
            every(TICK_SECONDS, "experiments", experiments),
            self._keep_up(),
            self.health.watch(),
            file_watcher.watch(project),
            format_version.watch(store.redis),
        ]

    async def deliver(self, platform: str, meeting: Job, experiment: ExperimentJob) -> None:
        """Until cancelled, calls these for each thread of a platform that is not up to date."""
        store = self._app.store

        async def leased(record: ExperimentRecord) -> None:
            name = experiment_name(record.experiment.id)
            await store.under_lease(platform, name, partial(experiment, record), 0)

        post = partial(self._start_each, partial(records.due, store, platform), leased)
        await unless(every(TICK_SECONDS, "experiments", post), self._work(platform, meeting))

    async def _work(self, name: str, job: Job) -> None:
        queue = Queue(self._app.store, name, job)
        with self.health.including(queue.listener):
            await queue.work()

    async def _ring_timers(self) -> None:
        store = self._app.store
        while True:
            left = None
            store.timer_was_set.clear()
            with suppress(RedisError):
                left = await wake_ups.ring_timers(store)
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left or TIMER_SECONDS, TIMER_SECONDS)):
                    await store.timer_was_set.wait()

    async def _keep_up(self) -> None:
        """Files what an upgrade has left unfiled. Then one process an hour removes what is old."""
        project, store = self._app.project, self._app.store

        async def clean_up(_: Jobs) -> None:
            with suppress(OutOfMemoryError):  # then every process tries to make room
                if not await store.redis.set(
                    keys.note("clean-up"), 1, nx=True, ex=CLEAN_UP_SECONDS
                ):
                    return
            await retention.expire(project, store, clock.now())
            await wake_ups.drop_old_queues(store)

        with suppress(RedisError):
            await filing.catch_up(store, math.inf)
        await asyncio.sleep(CLEAN_UP_LOOK_SECONDS)
        await every(CLEAN_UP_LOOK_SECONDS, "clean-up", clean_up)

    async def _start_each(
        self, wanting: Callable[[], Awaitable[list[str]]], job: ExperimentJob, jobs: Jobs
    ) -> None:
        async def run(name: str) -> None:
            if record := await records.load(self._app.store, name):
                await job(record)

        for name in await wanting():
            jobs.start(experiment_name(name), partial(run, name))
