"""Removes an experiment as a whole: its runs' conversations, their tasks, and then its records.

After a crash the records are still there, so the next attempt removes the rest.
"""

import asyncio
from contextlib import suppress

from bot.errors import RefusedError
from bot.experiments import records
from bot.experiments.records import ExperimentRecord
from bot.meeting.values import Person
from bot.project import Project
from bot.storage import keys
from bot.storage.tasks import Task, experiment_name
from bot.upkeep import erasure

# KEYS: the running experiments, its pending runs. ARGV: its id. With none, it can't be resumed.
CLOSE = """
if redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
redis.call('DEL', KEYS[2])
return 1
"""


async def erase(project: Project, record: ExperimentRecord, by: Person) -> None:
    """Stops an experiment, and removes it."""
    while True:
        with suppress(RefusedError):
            await record.stop(by.name)
        while (await record.progress()).is_running:  # noqa: ASYNC110
            await asyncio.sleep(erasure.POLL_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(erasure.LAST_POSTS_SECONDS):
                while await _has_posts_left(record):  # noqa: ASYNC110
                    await asyncio.sleep(erasure.POLL_SECONDS)
        if await _remove(project, record, by):
            return


async def expire(project: Project, record: ExperimentRecord, cutoff: float) -> bool:
    """Removes an experiment that is over and has no entry after `cutoff`. True if it did."""
    store, it = record.store, record.experiment
    if it.began > cutoff or await record.is_active() or await _has_posts_left(record):
        return False
    # Those that were under way come first, as they are the likeliest to be too recent.
    held = [it.clone(run).default_conversation for run in await record.pending()]
    held += [each for task in await _tasks(record) for each in await store.conversations(task)]
    for conversation in held:
        log = await store.log(conversation)
        if log.length and (log.entries[-1].time > cutoff or not log.state.ending):
            return False
    return await _remove(project, record, it.by)


async def _remove(project: Project, record: ExperimentRecord, by: Person) -> bool:
    store, redis, it = record.store, record.store.redis, record.experiment
    names = [records.RUNNING, keys.experiments(f"{it.id}:pending")]
    if not await redis.register_script(CLOSE)(names, [it.id]):
        return False
    for task in await _tasks(record):
        for conversation in await store.conversations(task):
            if (log := await store.log(conversation)).length:
                await erasure.erase(project, store, log, by, keep_audit=False)
        async with redis.pipeline() as pipe:
            own = keys.conversations, keys.variables, keys.changes, keys.memory
            pipe.unlink(*(key(task.id) for key in own))
            pipe.hdel(keys.TASKS, task.id)
            pipe.srem(keys.RETIRED, task.id)
            await pipe.execute()
    await record.delivered((await record.progress()).done)
    name = experiment_name(it.id)
    left = [keys.spend(name), keys.delivery(name), keys.lease(it.place.platform, name)]
    for pattern in (keys.experiments(f"{it.id}:*"), keys.note(f"*:{name}*")):
        left += [key async for key in redis.scan_iter(pattern, count=1000)]
    async with redis.pipeline() as pipe:
        pipe.unlink(*left)
        pipe.hdel(records.ALL, it.id)
        return bool((await pipe.execute())[1])


async def _tasks(record: ExperimentRecord) -> list[Task]:
    """One for each run, and one for the single calls."""
    own = ["experiment", record.experiment.id]
    return [task for task in await record.store.tasks() if task.channel.split(":")[:2] == own]


async def _has_posts_left(record: ExperimentRecord) -> bool:
    it = record.experiment
    return it.id in await records.due(record.store, it.place.platform)
