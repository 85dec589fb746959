"""All that Redis holds: tasks, their conversations, and which thread belongs to which."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from pydantic_core import to_json
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from bot.cancellation import cancel
from bot.errors import UserError
from bot.meeting.events import Event, Started
from bot.meeting.values import Place
from bot.project import Project
from bot.storage import formats, keys
from bot.storage.batching import BatchingRedis
from bot.storage.embedded_redis import embedded_redis
from bot.storage.entries import FORMAT, Entry, encode, readable
from bot.storage.lease import under_lease
from bot.storage.log import ErasedError, Log, Observer, Wake, may_expire, queues_for
from bot.storage.tasks import ID_LENGTH, Task

POLL_SECONDS = 0.2  # how soon a process hears of what another one appended
REPLICA_WAIT_MS = 3000

# KEYS: threads, the task's conversations, the log, its threads, the retired, the ended, the live,
# and due sets.
# ARGV: thread, the conversation that it is expected to hold, the new one, the first entry, the task
# if this is its default conversation, its channel in chat, and the time if it has ended.
# An id is never given out twice, or an old button would act on the new meeting.
OPEN = """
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
if ARGV[7] then
  redis.call('ZADD', KEYS[6], ARGV[7], ARGV[3])
elseif ARGV[6] ~= '' then
  redis.call('HSET', KEYS[7], ARGV[3], ARGV[6])
end
for i = 8, #KEYS do redis.call('SADD', KEYS[i], ARGV[3]) end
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

LENGTHS = """
local lengths = {}
for i, key in ipairs(KEYS) do lengths[i] = redis.call('XLEN', key) end
return lengths
"""


async def _wake_nobody(queue: str, conversation: str) -> None:
    """A process with no queues wakes nobody. Workers soon find what is due by themselves."""


class Store:
    """Reads and writes tasks, conversations and threads in Redis."""

    def __init__(self, redis: Redis, url: str, lease_seconds: float) -> None:
        self.redis = redis
        self.url = url
        self.lease_seconds = lease_seconds
        self.wake: Wake = _wake_nobody
        self.observers: list[Observer] = []  # of each append that this process makes
        self._logs: WeakValueDictionary[str, Log] = WeakValueDictionary()

    async def log(self, conversation: str) -> Log:
        """A conversation's up-to-date log, shared within this process. It may be empty."""
        empty = Log(self.redis, conversation, self.wake, self.observers)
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
        now, ended = round(time.time(), 3), may_expire(started, False, events)
        entry, queues = encode(Entry(now, events, once)), queues_for(started)
        thread = "" if started.experiment else _thread(place)
        channel = started.place.channel_id if started.place.in_chat and thread else ""
        conversation, default_of = task.default_conversation, task.id
        while True:
            names = [keys.THREADS, keys.conversations(task.id), keys.log(conversation)]
            names += [keys.threads(conversation), keys.RETIRED, keys.ENDED, keys.LIVE]
            names += map(keys.due, queues)
            values: list[Any] = [thread, after.id if after else "", conversation, entry, default_of]
            values += [channel, now] if ended else [channel]
            outcome = await self.redis.register_script(OPEN)(names, values)
            if outcome == "thread taken":
                return None
            if outcome == "opened":
                for queue in queues:
                    await self.wake(queue, conversation)
                log = await self.log(conversation)
                log.announce(events)
                return log
            conversation, default_of = secrets.token_hex(ID_LENGTH // 2), ""

    async def save_task(self, task: Task) -> None:
        """Creates or replaces a task."""
        fields = task.model_dump(mode="json", exclude_defaults=True)
        await formats.mark(self.redis)
        await self.redis.hset(keys.TASKS, task.id, to_json({"v": FORMAT, **fields}))

    async def tasks(self) -> list[Task]:
        """Every task, sorted by channel and space."""
        stored: Any = await self.redis.hvals(keys.TASKS)
        tasks = (Task.model_validate(readable(each)) for each in stored)
        return sorted(tasks, key=lambda task: (task.channel, task.space.name))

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

    async def replicated(self) -> bool:
        """Whether every replica has all that was appended so far."""
        replicas = (await self.redis.info("replication")).get("connected_slaves", 0)
        if not replicas:
            return True
        # WAIT covers what came before its own connection's last write, so it needs one.
        async with self.redis.pipeline(transaction=False) as pipe:
            pipe.set(keys.note("replicated"), 1, ex=1)
            pipe.wait(replicas, REPLICA_WAIT_MS)
            return bool((await pipe.execute())[1] >= replicas)

    async def follow(self) -> None:
        """Keeps the logs that someone waits on up to date, with one command for all of them."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(RedisError):
                await self._poll([log for log in self._logs.values() if log.watchers])

    async def _poll(self, logs: list[Log]) -> None:
        if logs:
            lengths = await self.redis.register_script(LENGTHS)([keys.log(log.id) for log in logs])
            stale = (log for log, length in zip(logs, lengths, strict=True) if length != log.length)
            await asyncio.gather(*(log.refresh() for log in stale), return_exceptions=True)


def _thread(place: Place) -> str:
    return "" if place.is_terminal else f"{place.channel_id}:{place.thread}"


@asynccontextmanager
async def open_store(project: Project, *, read_only: bool = False) -> AsyncIterator[Store]:
    """Connects to Redis. Unless `read_only`, this release takes it over from an older one."""
    async with AsyncExitStack() as stack:
        url = project.settings.redis_url or stack.enter_context(embedded_redis(project.data_folder))
        try:
            # A full pool waits and doesn't raise. Nothing is retried automatically, since
            # an append whose answer was lost would then look like a lost race.
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=50,
                timeout=None,
                socket_timeout=10,
                socket_connect_timeout=5,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
                decode_responses=True,
            )
            redis = await stack.enter_async_context(BatchingRedis.from_pool(pool))
            await formats.check(redis)
            if not read_only:
                await formats.upgrade(redis)
        except (RedisError, ValueError) as error:
            raise UserError(
                f"Redis can't be used: {project.secrets.hide_in_error(str(error))} "
                "Check REDIS_URL, or unset it to use the embedded Redis."
            ) from None
        store = Store(redis, url, project.settings.greenroom_lease_seconds)
        stack.push_async_callback(cancel, asyncio.create_task(store.follow()))
        yield store
