import secrets
import time

import pytest

from bot.app import Caller, schedules
from bot.meeting.values import HERE, Person
from bot.meeting_setup import task_for
from bot.schedules import stored
from bot.schedules.scheduler import Scheduler
from bot.storage import variables
from tests.chat.conftest import chat, team  # noqa: F401
from tests.support import app_on

KIM = Person("terminal:kim", "kim")
CALLER = Caller(KIM, HERE)


class Works:
    """The terminal's schedules, with the clock and the meetings moved on by hand."""

    def __init__(self, folder, store, driver):
        self.folder, self.store, self.driver = folder, store, driver
        folder.space()

    async def add(self, name="s", assignments=(), **fields):
        app, fields = self.app(), {"topic": "Shard?", **fields}
        entry = schedules.entry_for(
            app.project, HERE, "duo", assignments=assignments, fields=fields
        )
        row = await schedules.add(app, CALLER, entry, name=name, once=secrets.token_hex())
        return row.schedule

    def app(self):
        return app_on(self.folder.project(), self.store)

    async def miss(self, seconds=1):
        """Makes every schedule due since so long ago."""
        for each in await stored.every_schedule(self.store):
            await stored.change(self.store, each.key, lambda s: s.but(next=time.time() - seconds))

    async def tick(self, times=1):
        """Each time as a process that has just started."""
        for _ in range(times):
            await Scheduler(self.folder.project(), self.store).tick()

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
        task = task_for(self.folder.project().spaces.get("duo"), HERE)
        for each in assignments:
            await variables.assign(self.store, task, KIM, [each])

    async def manage(self, act, name="s"):
        await act(self.app(), CALLER, name)

    async def rows(self):
        return await schedules.listed(self.app(), HERE)


@pytest.fixture
def works(folder, store, driver):
    return Works(folder, store, driver)
