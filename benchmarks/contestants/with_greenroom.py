"""Ours: as `greenroom run --json` holds a meeting in the `terminal`, or as a `worker` takes one."""

import asyncio
import sys

from meter import ROLES, TOPIC, meetings

from adapters.cli.process import with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.session import Interruption, Session
from adapters.terminal.views import JsonLines
from bot.cancellation import unless
from bot.llm.client import Models
from bot.meeting.values import TERMINAL, Place
from bot.meeting_setup import plan
from bot.project import Project
from bot.spaces.templates import Space
from bot.storage import keys
from bot.storage.log import STEPS
from bot.worker.driver import open_driver
from bot.worker.queues import Queues


async def convene(driver, turns, place):
    space = Space(
        name="duo",
        roles=[{"name": name, "system_prompt": text} for name, text in ROLES.items()],
        minutes=False,
        limits={"rounds": turns // len(ROLES)},
    )
    return await plan(driver.project, space, place, current_user(), TOPIC).open(driver.store)


async def terminal(driver, sizes):
    for turns in sizes:
        log = await convene(driver, turns, Place(TERMINAL))
        await Session(driver, log, JsonLines(), Interruption()).hold()


async def worker(driver, sizes):
    """No process is connected to the platform, so nothing is posted, as with the peers."""

    async def hold():
        for thread, turns in enumerate(sizes):
            log = await convene(driver, turns, Place("slack", "C0BENCHMARK", str(thread)))
            await log.until(lambda state: state.ending)
            while await driver.store.redis.scard(keys.due(STEPS)):  # noqa: ASYNC110
                await asyncio.sleep(0.005)

    async with Queues(driver.store) as queues:
        await unless(queues.work(STEPS, driver.drive), hold())


def main(way):
    project = Project()

    async def run(store):
        sizes = meetings(redis=(await store.redis.info("server"))["process_id"])
        async with open_driver(project, store, Models()) as driver:
            await {"terminal": terminal, "worker": worker}[way](driver, sizes)

    with_store(project, run)


if __name__ == "__main__":
    main(sys.argv[2])
