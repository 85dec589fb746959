"""Restores a backup, all or nothing, so that no write can run again by itself.

While it loads, a mark in Redis keeps every other command out. If it fails, it deletes what it
has loaded. If it is killed, the next restore does.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from redis.asyncio.client import Pipeline
from redis.exceptions import RedisError

from bot import clock
from bot.archive.stats_cache import MeetingFigures
from bot.cancellation import to_the_end
from bot.errors import UserError
from bot.meeting import events as e
from bot.meeting.fold import begin, fold
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.timers import deadline
from bot.meeting.values import Person
from bot.storage import format_version, freeze, keys
from bot.storage.entries import Entry, decode, encode
from bot.storage.lease import under_lease
from bot.storage.log import STEPS, queues_for
from bot.storage.store import Store
from bot.upkeep.backups import Row
from bot.upkeep.consistent_copy import lasting_keys

ROWS_AT_ONCE, CHARACTERS_AT_ONCE = 500, 1_000_000


@dataclass
class Restored:
    """How many conversations came back, and the writes that were unfinished in each."""

    conversations: int = 0
    writes: dict[str, list[ToolExecution]] = field(default_factory=dict)


async def restore(store: Store, rows: Iterable[Row], by: Person) -> Restored:
    """Loads a backup with writes frozen. Refuses a Redis that already has Greenroom's data."""
    restored, seconds = Restored(), store.lease_seconds

    async def work() -> bool:
        await _begin(store)
        try:
            await load(store, _with_corrections(rows, restored))
            await freeze.freeze(store, by)
            await format_version.upgrade(store.redis)
        except BaseException:
            await to_the_end(_undo(store))
            raise
        await store.redis.delete(keys.RESTORING)
        return True

    lease = keys.note("restore")
    if not await under_lease(store.redis, lease, work, seconds=seconds, patience=seconds + 1):
        raise UserError("Another restore into this Redis is running, or this one was held up.")
    return restored


async def load(store: Store, rows: Iterable[Row]) -> None:
    """Stores the rows, a few at a time."""
    characters = 0
    async with store.redis.pipeline(transaction=False) as pipe:
        for row in rows:
            _put(pipe, row, stored := row.stored)
            characters += len(stored)
            if len(pipe) >= ROWS_AT_ONCE or characters >= CHARACTERS_AT_ONCE:
                await pipe.execute()
                characters = 0
        await pipe.execute()


async def _begin(store: Store) -> None:
    if await store.redis.exists(keys.RESTORING):
        await _delete_loaded(store)
    async for key in lasting_keys(store):
        if key != keys.FROZEN:
            raise UserError(
                "This Redis already holds Greenroom's data, and nothing was restored. Set "
                "REDIS_URL to an empty one, or GREENROOM_DATA_DIR to a new folder."
            )
    await store.redis.set(keys.RESTORING, 1)


async def _undo(store: Store) -> None:
    with suppress(RedisError):  # the mark then stays
        await _delete_loaded(store)
        await store.redis.delete(keys.RESTORING)


async def _delete_loaded(store: Store) -> None:
    names = [keys.FIGURES]
    async for key in lasting_keys(store):
        names += [] if key == keys.FROZEN else [key]
        if len(names) >= ROWS_AT_ONCE:
            await store.redis.unlink(*names)
            names = [keys.FIGURES]
    await store.redis.unlink(*names)


def _with_corrections(rows: Iterable[Row], restored: Restored) -> Iterator[Row]:
    """Each log is followed by what a restore changes in it. The backup's own freeze is left out."""
    for key, of_key in groupby(rows, lambda row: row.key):
        if not key.startswith(keys.log("")):
            yield from (row for row in of_key if key != keys.FROZEN)
            continue
        conversation = key.removeprefix(keys.log(""))
        entries = [row._replace(value=row.stored) for row in of_key]
        state = _state(conversation, [row.stored for row in entries])
        restored.conversations += 1
        if writes := [execution for execution in state.unfinished if execution.call.write]:
            restored.writes[conversation] = writes
        yield from entries
        yield from _corrections(conversation, len(entries), state)
        yield Row("hash", keys.FIGURES, conversation, MeetingFigures.of(state, len(entries)).stored)


def _state(conversation: str, stored: list[str]) -> State:
    try:
        events = [event for entry in stored for event in decode(entry).events]
        assert isinstance(events[0], e.Started)
        return fold(begin(events[0]), events)
    except (ValueError, LookupError, AssertionError):
        raise UserError(
            f"The conversation {conversation} is damaged in this backup. Use another copy."
        ) from None


def _corrections(conversation: str, length: int, state: State) -> Iterator[Row]:
    """Rows that withdraw unused approvals, and make a worker set the timer again."""
    approved = (each for each in state.unfinished if each.cleared and not each.began)
    lapsed: list[e.Event] = [e.ApprovalLapsed(execution.id, ()) for execution in approved]
    if lapsed:
        entry = encode(Entry(round(clock.now(), 3), lapsed)).decode()
        yield Row("stream", keys.log(conversation), f"0-{length + 1}", entry)
    for queue in queues_for(state.start):
        if lapsed or (queue == STEPS and deadline(state)):
            yield Row("set", keys.due(queue), "", conversation)


def _put(pipe: Pipeline, row: Row, stored: str) -> None:
    match row.kind:
        case "string":
            pipe.set(row.key, stored)
        case "hash":
            pipe.hset(row.key, row.field, stored)
        case "list":
            pipe.rpush(row.key, stored)
        case "set":
            pipe.sadd(row.key, stored)
        case "zset":
            pipe.zadd(row.key, {row.field: float(stored)})
        case "stream":
            pipe.xadd(row.key, {"json": stored}, id=row.field)
        case "expiry":
            pipe.expire(row.key, int(stored))
