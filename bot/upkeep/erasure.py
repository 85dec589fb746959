"""Erases a conversation on request, whatever it is doing."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from redis.exceptions import ResponseError

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.values import Person
from bot.project import Project
from bot.storage import keys
from bot.storage.entries import decode
from bot.storage.log import STEPS, ErasedError, Log, queues_for
from bot.storage.store import Store
from bot.upkeep.atomic_delete import remove

LAST_POSTS_SECONDS = 5
POLL_SECONDS = 0.1


async def erase(
    project: Project,
    store: Store,
    log: Log,
    by: Person,
    *,
    keep_audit: bool = True,
    tell: Callable[[str], None] = lambda _: None,
) -> None:
    """Stops a conversation's meeting, waits for any running write, and removes it."""
    with suppress(ErasedError):  # someone else was quicker
        while True:
            await log.refresh()
            if not log.state.ending:
                with suppress(RefusedError):
                    await log.submit(c.Stop(by))
                await _wait_for_posts(store, log)
            elif _is_writing(log):
                tell(f"Waiting for a write of {log.id} to finish…")
                while _is_writing(log):
                    await store.under_lease(STEPS, log.id, partial(_recover, log), POLL_SECONDS)
                    await log.refresh()
                await _wait_for_posts(store, log)
            elif await remove(project, store, log, keep_audit=keep_audit, keep_notes=False):
                return


async def rewrite_file(store: Store) -> None:
    """Rewrites Redis's append-only file, which until then still holds what was erased."""

    async def finished() -> None:
        while True:
            state = await store.redis.info("persistence")
            if not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"]):
                return
            await asyncio.sleep(POLL_SECONDS)

    await finished()  # one that is under way began too early
    with suppress(ResponseError):  # another has just begun
        await store.redis.bgrewriteaof()
    await finished()


async def forks(store: Store, conversation: str) -> list[str]:
    """The conversations that hold a copy of its turns, including forks of forks."""
    found = []
    for task in await store.tasks():
        held = await store.conversations(task)
        async with store.redis.pipeline(transaction=False) as pipe:
            for each in held:
                pipe.xrange(keys.log(each), count=1)
            openings: list[Any] = await pipe.execute()
        found += [
            each
            for each, opening in zip(held, openings, strict=True)
            if opening and _copies(opening[0][1]["json"], conversation)
        ]
    return found


def _copies(opening: str, conversation: str) -> bool:
    events = decode(opening).events if conversation in opening else []
    return any(isinstance(event, e.Forked) and event.source == conversation for event in events)


def _is_writing(log: Log) -> bool:
    return any(execution.began for execution in log.state.unfinished)


async def _recover(log: Log) -> bool:
    """Nobody else holds the lease, so whoever ran the write is gone."""
    await log.refresh()
    await log.submit(c.TakeOver())
    return True


async def _wait_for_posts(store: Store, log: Log) -> None:
    """Gives the thread or the terminal a moment to show the ending, and its cards to close."""

    async def is_attended() -> bool:
        due = (keys.due(queue) for queue in queues_for(log.state.start))
        marks = [await store.redis.sismember(each, log.id) for each in due]
        return any(marks) or bool(await store.redis.exists(keys.lease(STEPS, log.id)))

    with suppress(TimeoutError):
        async with asyncio.timeout(LAST_POSTS_SECONDS):
            while await is_attended():  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
