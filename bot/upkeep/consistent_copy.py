"""A consistent copy of all lasting data, made in short steps while meetings run.

First it copies each conversation's and each task's keys. Meanwhile every append notes its
conversation in a set. Then one script makes the cut: inside Redis it copies the keys of what was
noted, and the keys that all share. Logs and files only grow, so only their lengths are kept until
the end. What is copied waits in a temporary database, and not in memory.
"""

import asyncio
import secrets
import sqlite3
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from typing import Any, Literal, get_args

import structlog
from redis.exceptions import ReadOnlyError, RedisError

from bot import clock
from bot.cancellation import to_the_end, unless
from bot.platforms import PLATFORMS
from bot.storage import keys
from bot.storage.ledger import Period, period_key
from bot.storage.log import STEPS
from bot.storage.store import Store
from bot.storage.tasks import experiment_name

logger = structlog.get_logger()

Kind = Literal["string", "hash", "list", "set", "zset", "stream", "expiry"]
Value = tuple[Kind, str, str, str]  # its kind, key, field and text

CHANGED = keys.backup("changed")
CHANGED_SECONDS, COPY_SECONDS = 15, 3600
AT_ONCE = 200

OF_A_CONVERSATION = (keys.delivery, keys.posted, keys.threads, keys.minutes, keys.audit)
OF_A_TASK = (keys.conversations, keys.variables, keys.changes, keys.memory)
# They can be made again, or are of use only for a moment.
LEFT_OUT = (keys.docket(""), keys.wake(""), keys.backup(""), keys.TIMERS, keys.FIGURES)
# Too large for the cut. It does no harm if they hold more than they did then.
AFTER_THE_CUT = (keys.TASKS, keys.keywords(""), keys.files(""), keys.knowledge(""))
BEFORE_THE_CUT = tuple(key("") for key in (keys.log, keys.spend, *OF_A_CONVERSATION, *OF_A_TASK))

SECONDS_LEFT = """
local found = {}
for n, key in ipairs(KEYS) do found[n] = redis.call('TTL', key) end
return found
"""

# KEYS: the changed. ARGV: a token, its seconds. It works on a full Redis too.
HOLD = """#!lua flags=allow-oom
if redis.call('EXISTS', KEYS[1]) > redis.call('SISMEMBER', KEYS[1], ARGV[1]) then return 0 end
local added = redis.call('SADD', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return 1 + added
"""
OTHERS, STILL_OURS = 0, 1  # or 2, if it has just become ours

# KEYS: the changed. ARGV: the token, the prefix of copies, then the shared keys.
# Returns each key, and the length of a log or whether a copy was made.
CUT = f"""#!lua flags=allow-oom
if redis.call('SREM', KEYS[1], ARGV[1]) == 0 then return end
local found, seen = {{}}, {{}}
local function note(key, number) found[#found + 1] = key found[#found + 1] = number end
local function copy(key)
  if seen[key] then return end
  seen[key] = redis.call('COPY', key, ARGV[2] .. key)
  if seen[key] == 1 then redis.call('EXPIRE', ARGV[2] .. key, {COPY_SECONDS}) end
  note(key, seen[key])
end
for n = 3, #ARGV do copy(ARGV[n]) end
for _, changed in ipairs(redis.call('SMEMBERS', KEYS[1])) do
  local id, task = string.match(changed, '(%S+) (.*)')
  note('{keys.log("")}' .. id, redis.call('XLEN', '{keys.log("")}' .. id))
  for _, key in ipairs({{{", ".join(repr(key("")) for key in OF_A_CONVERSATION)}}}) do
    copy(key .. id)
  end
  for _, key in ipairs({{{", ".join(repr(key("")) for key in OF_A_TASK)}}}) do copy(key .. task) end
end
redis.call('DEL', KEYS[1])
return found
"""


class OvertakenError(Exception):
    """Something was removed or replaced while it was being copied, so the copy starts again."""


async def lasting_keys(store: Store) -> AsyncIterator[str]:
    """Every key that a backup holds. One may come twice."""
    cursor = None
    while cursor != 0:
        cursor, found = await store.redis.scan(cursor or 0, f"{keys.PREFIX}:*", count=1000)
        names = [key for key in map(str, found) if not key.startswith((*LEFT_OUT, keys.RESTORING))]
        seconds = await store.redis.eval(SECONDS_LEFT, len(names), *names) if names else []
        for key, left in zip(names, seconds, strict=True):
            if left == -1 or key.startswith(keys.spend("")):
                yield key


async def values(store: Store) -> AsyncGenerator[Value, None]:
    """All lasting values as they were at one moment, sorted by key. Raises `OvertakenError`."""
    with closing(sqlite3.connect("")) as database:
        await _Copy(store, database).take()
        rows = "SELECT kind, key, field, text FROM value ORDER BY key, position, field, text"
        for kind, key, field, text in database.execute(rows):
            if kind == "stream":
                async for entry in _entries(store, key, int(text)):
                    yield entry
            elif key.startswith(keys.files("")):
                content: Any = await store.redis.hget(key, field)
                if content is None:
                    raise OvertakenError
                yield kind, key, field, content
            else:
                yield kind, key, "" if kind == "set" else field, text


async def _entries(store: Store, key: str, length: int) -> AsyncIterator[Value]:
    for first in range(1, length + 1, AT_ONCE):
        last = min(first + AT_ONCE - 1, length)
        entries: Any = await store.redis.xrange(key, f"0-{first}", f"0-{last}")
        if len(entries) <= last - first:
            raise OvertakenError
        for number, fields in entries:
            yield "stream", key, number, fields["json"]


class _Copy:
    def __init__(self, store: Store, database: sqlite3.Connection) -> None:
        self._store, self._redis, self._database = store, store.redis, database
        self._token = secrets.token_hex(8)
        self._copies = keys.backup(f"{self._token}:")
        database.executescript(
            "CREATE TABLE name (key PRIMARY KEY); CREATE TABLE value (key, position, field, kind, "
            "text); CREATE UNIQUE INDEX place ON value (key, position, field)"
        )

    async def take(self) -> None:
        try:
            while await self._hold() == OTHERS:  # noqa: ASYNC110  # another process's backup
                await asyncio.sleep(0.2)
        except ReadOnlyError:
            logger.warning("This Redis is read-only. The backup is consistent only if it is idle")
            return await self._read_all(lambda key: True)
        try:
            await unless(self._keep_holding(), self._read_all(_is_before_the_cut))
            await self._cut(await unless(self._keep_holding(), self._shared_keys()) or set())
        except BaseException:
            await to_the_end(self._let_go())
            raise
        await self._read_all(lambda key: key.startswith(AFTER_THE_CUT))

    async def _hold(self) -> int:
        return int(await self._redis.eval(HOLD, 1, CHANGED, self._token, CHANGED_SECONDS))

    async def _keep_holding(self) -> None:
        while await self._hold() == STILL_OURS:  # noqa: ASYNC110
            await asyncio.sleep(CHANGED_SECONDS / 5)
        raise OvertakenError

    async def _let_go(self) -> None:
        with suppress(RedisError):
            if await self._redis.sismember(CHANGED, self._token):
                await self._redis.unlink(CHANGED)

    async def _shared_keys(self) -> set[str]:
        """With those that the first meeting of all, or of a day, may be about to make."""
        shared = {key async for key in lasting_keys(self._store) if _is_shared(key)}
        shared |= {keys.THREADS, keys.ENDED, keys.UNFILED, keys.LIVE, keys.MINUTES, keys.ACTIONS}
        return shared | {keys.due(queue) for queue in (STEPS, *PLATFORMS)} | _current_ledgers()

    async def _cut(self, shared: set[str]) -> None:
        found: Any = await self._redis.eval(CUT, 1, CHANGED, self._token, self._copies, *shared)
        if found is None:
            raise OvertakenError
        for key, number in zip(found[::2], found[1::2], strict=True):
            self._database.execute("DELETE FROM value WHERE key = ?", [key])
            if number and key.startswith(keys.log("")):
                self._add(key, "stream", [(0, "", str(number))])
            elif number:
                await self._read(key, self._copies + key)
                await self._redis.unlink(self._copies + key)

    async def _read_all(self, is_wanted: Callable[[str], bool]) -> None:
        """In the order of their names, so a knowledge base's list is no newer than its texts."""
        self._database.execute("DELETE FROM name")
        async for key in lasting_keys(self._store):
            if is_wanted(key):
                self._database.execute("INSERT OR IGNORE INTO name VALUES (?)", [key])
        names = self._database.execute("SELECT key FROM name ORDER BY key")
        while some := [key for (key,) in names.fetchmany(AT_ONCE)]:
            await asyncio.gather(*(self._read(key, key) for key in some if not _is_large(key)))
            for key in filter(_is_large, some):
                await self._read(key, key)

    async def _read(self, key: str, source: str) -> None:
        redis: Any = self._redis
        count = 5 if _is_large(key) else AT_ONCE
        match kind := "stream" if key.startswith(keys.log("")) else await redis.type(source):
            case "stream":
                self._add(key, kind, [(0, "", str(await redis.xlen(source)))])
            case "string" if (text := await redis.get(source)) is not None:
                self._add(key, kind, [(0, "", text)])
            case "hash" if key.startswith(keys.files("")):
                self._add(key, kind, ((0, name, "") for name in await redis.hkeys(source)))
            case "hash" | "zset":
                scan = redis.hscan_iter if kind == "hash" else _scores_as_text(redis)
                async for field, text in scan(source, count=count):
                    self._add(key, kind, [(0, field, text)])
            case "set":
                async for member in redis.sscan_iter(source, count=count):
                    self._add(key, kind, [(0, member, member)])
            case "list":
                await self._read_list(key, source, count)
        if key.startswith(keys.spend("")) and (seconds := await redis.ttl(key)) > 0:
            self._add(key, "expiry", [(1, "", str(seconds))])

    async def _read_list(self, key: str, source: str, count: int) -> None:
        start, first = 0, None
        while some := await self._redis.lrange(source, start, start + count - 1):
            self._add(key, "list", ((n, "", str(text)) for n, text in enumerate(some, start)))
            start, first = start + len(some), first or some[0]
            if len(some) < count:
                break
        if _is_large(key) and await self._redis.lindex(source, 0) != first:  # a newer graph
            raise OvertakenError

    def _add(self, key: str, kind: Kind, found: Iterable[tuple[int, str, str]]) -> None:
        rows = ((key, position, field, kind, text) for position, field, text in found)
        self._database.executemany("INSERT OR REPLACE INTO value VALUES (?, ?, ?, ?, ?)", rows)


def _scores_as_text(redis: Any) -> Any:
    return partial(redis.zscan_iter, score_cast_func=str)


def _is_large(key: str) -> bool:
    return key.startswith(keys.knowledge(""))


def _is_shared(key: str) -> bool:
    of_experiments = tuple(key(experiment_name("")) for key in (keys.spend, keys.delivery))
    return key.startswith(of_experiments) or not key.startswith(BEFORE_THE_CUT + AFTER_THE_CUT)


def _is_before_the_cut(key: str) -> bool:
    return key.startswith(BEFORE_THE_CUT) and not _is_shared(key)


def _current_ledgers() -> set[str]:
    """A call is settled in the periods of its reservation, which may have been made yesterday."""
    times = clock.now() - 24 * 3600, clock.now(), clock.now() + 60
    return {period_key(period, time) for period in get_args(Period) for time in times}
