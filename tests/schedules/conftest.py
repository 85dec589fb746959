import secrets
import time

import pytest

from bot.meeting.values import HERE, Person
from bot.meeting_setup import task_for
from bot.schedules import managing, stored
from bot.schedules.clock import Clock
from bot.schedules.listing import ScheduleSummary
from bot.storage import variables
from tests.chat.conftest import chat, team  # noqa: F401

KIM = Person("terminal:kim", "kim")


class Works:
    """The terminal's schedules, with the clock and the meetings moved on by hand."""

    def __init__(self, folder, store, driver):
        self.folder, self.store, self.driver = folder, store, driver
        folder.space()

    async def add(self, name="s", assignments=(), **fields):
        project = self.folder.project()
        entry = managing.entry_for(project, HERE, "duo", assignments, topic="Shard?", **fields)
        return await managing.add(project, self.store, entry, KIM, name, secrets.token_hex())

    async def miss(self, seconds=1):
        """Makes every schedule due since so long ago."""
        for each in await stored.every_schedule(self.store):
            await stored.change(self.store, each.key, lambda s: s.but(next=time.time() - seconds))

    async def tick(self, times=1):
        """Each time as a process that has just started."""
        for _ in range(times):
            await Clock(self.folder.project(), self.store).tick()

    async def logs(self):
        ids = [c for task in await self.store.tasks() for c in await self.store.conversations(task)]
        logs = [await self.store.log(each) for each in ids]
        return sorted((log for log in logs if log.length), key=lambda log: log.entries[0].time)

    async def play(self):
        """Until nothing more starts. Returns every conversation."""
        while True:
            await self.tick()
            logs = await self.logs()
            if not (live := [log for log in logs if not log.state.ending]):
                return logs
            for log in live:
                await self.driver.drive(log)

    async def assign(self, *assignments):
        task = task_for(self.folder.project().space("duo")[0], HERE)
        for each in assignments:
            await variables.assign(self.store, task, KIM, [each])

    async def manage(self, act, *more, name="s"):
        await act(self.folder.project(), self.store, "terminal", name, *more)

    async def rows(self):
        listed = await managing.listed(self.folder.project(), self.store, "terminal")
        return [await ScheduleSummary.of(self.store, each) for each in listed]


@pytest.fixture
def works(folder, store, driver):
    return Works(folder, store, driver)
