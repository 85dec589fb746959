"""All that Redis holds: tasks, their conversations, and which thread belongs to which."""

import asyncio
import itertools
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot import clock
from bot.cancellation import cancel, unless
from bot.errors import UserError
from bot.meeting.events import Event, Started
from bot.meeting.values import Place
from bot.project import Project
from bot.project.redis_address import RedisAddress
from bot.storage import format_version, keys
from bot.storage.batching import BatchingRedis
from bot.storage.embedded_redis import embedded_redis
from bot.storage.entries import FORMAT, Entry, encode, readable
from bot.storage.lease import under_lease
from bot.storage.log import (
    MAKE_DUE,
    TELL_BACKUP,
    ErasedError,
    Log,
    Observer,
    may_expire,
    queues_for,
)
from bot.storage.primary import PrimaryPool
from bot.storage.redis_errors import SILENT, diagnosis
from bot.storage.tasks import ID_LENGTH, Task

POLL_SECONDS = 0.2  # how soon a process hears of what another one appended
PRIMARY_SECONDS, CLOCK_EVERY = 2, 3
KEYS_A_COMMAND = 1000

# KEYS: threads, the task's conversations, the log, its threads, the retired, the ended, the live.
# ARGV: thread, the conversation that it is expected to hold, the new one, the first entry, the task
# if this is its default conversation, its channel in chat, the time if it has ended, the task, and
# then the queues.
# An id is never given out twice, or an old button would act on the new meeting.
OPEN = f"""{MAKE_DUE}{TELL_BACKUP}
if (redis.call('HGET', KEYS[1], ARGV[1]) or ARGV[2]) ~= ARGV[2] then return 'thread taken' end
if redis.call('EXISTS', KEYS[3]) + redis.call('SISMEMBER', KEYS[5], ARGV[5]) > 0 then
  return 'id taken'
end
if ARGV[1] ~= '' then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
  redis.call('SADD', KEYS[4], ARGV[1])
end
redis.call('RPUSH', KEYS[2], ARGV[3])
redis.call('XADD', KEYS[3], '0-1', 'json', ARGV[4])
if ARGV[7] ~= '' then
  redis.call('ZADD', KEYS[6], ARGV[7], ARGV[3])
elseif ARGV[6] ~= '' then
  redis.call('HSET', KEYS[7], ARGV[3], ARGV[6])
end
for n = 9, #ARGV do make_due(ARGV[n], ARGV[3]) end
tell_backup(ARGV[3], ARGV[8])
return 'opened'
"""

# KEYS: the log, threads, the conversation's threads. ARGV: the conversation, then each thread.
ASSIGN = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
for i = 2, #ARGV do
  redis.call('HSET', KEYS[2], ARGV[i], ARGV[1])
  redis.call('SADD', KEYS[3], ARGV[i])
end
return 1
"""

# KEYS: the log, a hash. ARGV: a field, its value.
PUT = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
return 1
"""

JOINED = """
local lists = {}
for i, key in ipairs(KEYS) do lists[i] = table.concat(redis.call('LRANGE', key, 0, -1), ' ') end
return table.concat(lists, ' ')
"""

BEGINNINGS = """
local times = {}
for i, key in ipairs(KEYS) do
  local first = redis.call('XRANGE', key, '-', '+', 'COUNT', 1)[1]
  times[i] = first and string.match(first[2][2], '"time": ?([%d.]+)') or '0'
end
return times
"""

LENGTHS = """
local lengths = {}
for i, key in ipairs(KEYS) do lengths[i] = redis.call('XLEN', key) end
return lengths
"""


class Store:
    """Reads and writes tasks, conversations and threads in Redis."""

    def __init__(self, redis: Redis, pool: PrimaryPool, lease_seconds: float) -> None:
        self.redis = redis
        self.pool = pool
        self.lease_seconds = lease_seconds
        self.observers: list[Observer] = []  # of each append that this process makes
        self.timer_was_set = asyncio.Event()  # by this process
        self._logs: WeakValueDictionary[str, Log] = WeakValueDictionary()

    async def log(self, conversation: str) -> Log:
        """A conversation's up-to-date log, shared within this process. It may be empty."""
        empty = Log(self.redis, conversation, self.observers)
        log = self._logs.setdefault(conversation, empty)
        try:
            await log.refresh()
        except ErasedError:
            self._logs.pop(conversation, None)
            return await self.log(conversation)
        return log

    async def conversation_in(self, place: Place) -> str | None:
        """The id of a thread's latest conversation, if it has one."""
        conversation: Any = await self.redis.hget(keys.THREADS, _thread(place))
        return str(conversation) if conversation else None

    async def conversations_in(self, places: list[Place]) -> list[str | None]:
        """The same for many threads, with one command."""
        found: Any = await self.redis.hmget(keys.THREADS, list(map(_thread, places)))
        return list(found)

    async def log_in(self, place: Place) -> Log | None:
        """The log of a thread's latest conversation, if it has one."""
        conversation = await self.conversation_in(place)
        return await self.log(conversation) if conversation else None

    async def assign(self, conversation: str, *places: Place) -> None:
        """Links these threads to a conversation."""
        names = [keys.log(conversation), keys.THREADS, keys.threads(conversation)]
        script = self.redis.register_script(ASSIGN)
        if not await script(names, [conversation, *map(_thread, places)]):
            raise ErasedError

    async def put(self, conversation: str, key: str, field: str, value: bytes | int) -> None:
        """Sets a hash's field for a conversation, unless that has been erased meanwhile."""
        if not await self.redis.register_script(PUT)([keys.log(conversation), key], [field, value]):
            raise ErasedError

    async def open(
        self,
        task: Task,
        place: Place,
        events: list[Event],
        *,
        once: str | None = None,
        after: Log | None = None,
    ) -> Log | None:
        """Starts a conversation. None if its thread already has one other than `after`."""
        await self.save_task(task)
        started = events[0]
        assert isinstance(started, Started)
        now, ended = round(clock.now(), 3), may_expire(started, False, events)
        entry, queues = encode(Entry(now, events, once)), queues_for(started)
        thread = "" if started.experiment else _thread(place)
        channel = started.place.channel_id if started.place.in_chat and thread else ""
        conversation, default_of = task.default_conversation, task.id
        while True:
            names = [keys.THREADS, keys.conversations(task.id), keys.log(conversation)]
            names += [keys.threads(conversation), keys.RETIRED, keys.ENDED, keys.LIVE]
            values: list[Any] = [thread, after.id if after else "", conversation, entry, default_of]
            values += [channel, now if ended else "", task.id, *queues]
            outcome = await self.redis.register_script(OPEN)(names, values)
            if outcome == "thread taken":
                return None
            if outcome == "opened":
                log = await self.log(conversation)
                log.announce(events)
                return log
            conversation, default_of = secrets.token_hex(ID_LENGTH // 2), ""

    async def save_task(self, task: Task) -> None:
        """Creates or replaces a task."""
        fields = task.model_dump(mode="json", exclude_defaults=True)
        await format_version.mark(self.redis)
        await self.redis.hset(keys.TASKS, task.id, to_json({"v": FORMAT, **fields}))

    async def tasks(self) -> list[Task]:
        """Every task, sorted by channel and space."""
        stored = self.redis.hscan_iter(keys.TASKS, count=200)
        tasks = {name: Task.model_validate(readable(each)) async for name, each in stored}
        return sorted(tasks.values(), key=lambda task: (task.channel, task.space.name))

    async def all_conversations(self) -> list[str]:
        """The ids of all conversations that have begun. It reads no task and no log."""
        tasks: Any = await self.redis.hkeys(keys.TASKS)
        found: list[str] = []
        for start in range(0, len(tasks), KEYS_A_COMMAND):
            names = [*map(keys.conversations, tasks[start : start + KEYS_A_COMMAND])]
            found += (await self.redis.eval(JOINED, len(names), *names)).split()
        return found

    async def oldest_first(self, conversations: list[str]) -> list[str]:
        """Conversations in the order in which they began."""
        times: list[float] = []
        for start in range(0, len(conversations), 200):
            names = [*map(keys.log, conversations[start : start + 200])]
            times += map(float, await self.redis.eval(BEGINNINGS, len(names), *names))
        return [conversations[n] for n in sorted(range(len(times)), key=times.__getitem__)]

    async def conversations(self, task: Task) -> list[str]:
        """The ids of a task's conversations, oldest first."""
        held: Any = await self.redis.lrange(keys.conversations(task.id), 0, -1)
        if held or await self.redis.sismember(keys.RETIRED, task.id):
            return list(held)
        return [task.default_conversation]

    async def default_space(self, channel: str) -> str | None:
        """The name of the space that was chosen for a channel, if any."""
        name: Any = await self.redis.hget(keys.CHANNELS, channel)
        return str(name) if name else None

    async def make_default(self, task: Task) -> None:
        """Makes the task's space its channel's default."""
        await self.save_task(task)
        await self.redis.hset(keys.CHANNELS, task.channel, task.space.name)

    async def clear_default(self, channel: str) -> None:
        """Has the channel use the space that the config gives it."""
        await self.redis.hdel(keys.CHANNELS, channel)

    async def under_lease(
        self, queue: str, name: str, work: Callable[[], Coroutine[Any, Any, bool]], patience: float
    ) -> bool | None:
        """Does a queue's work on a conversation or an experiment. See `lease.under_lease`."""
        key, seconds = keys.lease(queue, name), self.lease_seconds
        return await under_lease(self.redis, key, work, seconds=seconds, patience=patience)

    async def set_clock(self) -> None:
        """Sets this process's clock by Redis's. A slow answer is ignored, as it may be old."""
        asked = time.monotonic()
        seconds, microseconds = await self.redis.time()
        if time.monotonic() - asked < 1:
            clock.set_to(seconds + microseconds / 1e6)

    async def follow_primary(self) -> None:
        """Notices a new primary, even while the old one hangs, and keeps to its clock."""
        for count in itertools.count(1):
            await asyncio.sleep(PRIMARY_SECONDS)
            with suppress(RedisError):
                await self.pool.check_primary()
                if count % CLOCK_EVERY == 0:
                    await unless(asyncio.sleep(PRIMARY_SECONDS), self.set_clock())

    async def lengths(self, conversations: list[str]) -> list[int]:
        """The length of each conversation's log."""
        found: list[int] = []
        for start in range(0, len(conversations), KEYS_A_COMMAND):
            names = [*map(keys.log, conversations[start : start + KEYS_A_COMMAND])]
            found += await self.redis.eval(LENGTHS, len(names), *names)
        return found

    async def follow(self) -> None:
        """Keeps the logs that someone waits on up to date, with one command for all of them."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(RedisError):
                await self._poll([log for log in self._logs.values() if log.watchers])

    async def _poll(self, logs: list[Log]) -> None:
        if logs:
            lengths = await self.lengths([log.id for log in logs])
            stale = (log for log, length in zip(logs, lengths, strict=True) if length != log.length)
            await asyncio.gather(*(log.refresh() for log in stale), return_exceptions=True)


def _thread(place: Place) -> str:
    return "" if place.is_terminal else f"{place.channel_id}:{place.thread}"


@asynccontextmanager
async def connected(project: Project, url: str) -> AsyncIterator[Store]:
    """A store that has not been checked, and that connects with its first command."""
    pool = PrimaryPool(RedisAddress.of(url))
    async with aclosing(pool), aclosing(BatchingRedis(connection_pool=pool)) as redis:
        yield Store(redis, pool, project.settings.greenroom_lease_seconds)


@asynccontextmanager
async def open_store(
    project: Project, *, read_only: bool = False, to_restore: bool = False
) -> AsyncIterator[Store]:
    """Connects to Redis. Unless `read_only`, this release takes it over from an older one."""
    async with AsyncExitStack() as stack:
        url = project.settings.redis_url or stack.enter_context(embedded_redis(project.data_folder))
        try:
            store = await stack.enter_async_context(connected(project, url))
            await format_version.check(store.redis, to_restore=to_restore)
            await store.set_clock()
            if not read_only:
                await format_version.upgrade(store.redis)
        except (RedisError, ValueError) as error:
            fix = "Check REDIS_URL, or unset it to use the embedded Redis."
            raise UserError(
                f"Redis can't be used: {project.secrets.hide_in_error(str(error))} "
                f"{fix if (found := diagnosis(error)) is SILENT else found.fix}"
            ) from None
        for watch in (store.follow, store.follow_primary):
            stack.push_async_callback(cancel, asyncio.create_task(watch()))
        yield store
