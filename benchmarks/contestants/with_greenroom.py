"""Ours: as `greenroom run --json` holds a meeting in the `terminal`, or as a `worker` takes one."""

import asyncio
import sys

from meter import ROLES, TOPIC, meetings

from adapters.cli.bootstrap import with_app
from adapters.terminal.keyboard import current_user
from adapters.terminal.session import Interruption, Session
from adapters.terminal.views import JsonLines
from bot.app import App
from bot.cancellation import unless
from bot.meeting.values import TERMINAL, Place
from bot.meeting_setup import plan
from bot.project import Project
from bot.spaces.templates import Space
from bot.storage import keys
from bot.storage.log import STEPS
from bot.worker.queues import Queue


async def convene(app, turns, place):
    space = Space(
        name="duo",
        roles=[{"name": name, "system_prompt": text} for name, text in ROLES.items()],
        minutes=False,
        limits={"rounds": turns // len(ROLES)},
    )
    return await plan(app.project, space, place, current_user(), TOPIC).open(app.store)


async def terminal(app, sizes):
    for turns in sizes:
        log = await convene(app, turns, Place(TERMINAL))
        await Session(app, log, JsonLines(), Interruption()).hold()


async def worker(app, sizes):
    """No process is connected to the platform, so nothing is posted, as with the peers."""

    async def hold():
        for thread, turns in enumerate(sizes):
            log = await convene(app, turns, Place("slack", "C0BENCHMARK", str(thread)))
            await log.until(lambda state: state.ending)
            while await app.store.redis.scard(keys.due(STEPS)):  # noqa: ASYNC110
                await asyncio.sleep(0.005)

    await unless(Queue(app.store, STEPS, app.driver.drive).work(), hold())


def main(way):
    async def run(app):
        sizes = meetings(redis=(await app.store.redis.info("server"))["process_id"])
        await {"terminal": terminal, "worker": worker}[way](app, sizes)

    with_app(App(Project()), run)


if __name__ == "__main__":
    main(sys.argv[2])
