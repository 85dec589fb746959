"""Limits how much happens at once, across processes. Waiters are served in order."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from redis.exceptions import RedisError

from bot.cancellation import cancel
from bot.storage import keys
from bot.storage.store import Store

SHORTEST_PAUSE = 0.05

# KEYS: the holders, the waiters, and each one's last heartbeat.
# ARGV: the caller's id, the limit, the lease in ms, and whether the caller has low priority.
# Returns 0 once the caller holds a slot, and until then its position in the queue.
ACQUIRE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
for _, gone in ipairs(redis.call('ZRANGEBYSCORE', KEYS[3], 0, now - ARGV[3])) do
  for n = 1, 3 do redis.call('ZREM', KEYS[n], gone) end
end
redis.call('ZADD', KEYS[3], now, ARGV[1])
local place = 0
if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then
  redis.call('ZADD', KEYS[2], 'NX', now * (1 + ARGV[4]), ARGV[1])
  place = redis.call('ZRANK', KEYS[2], ARGV[1]) + 1 - (ARGV[2] - redis.call('ZCARD', KEYS[1]))
  if place <= 0 then
    redis.call('ZREM', KEYS[2], ARGV[1])
    redis.call('ZADD', KEYS[1], now, ARGV[1])
  end
end
for n = 1, 3 do redis.call('PEXPIRE', KEYS[n], ARGV[3]) end
return math.max(place, 0)
"""


@asynccontextmanager
async def semaphore(
    store: Store,
    name: str,
    limit: int,
    on_wait: Callable[[], Awaitable[object]],
    gives_way: bool = False,
) -> AsyncIterator[None]:
    """Waits for one of `limit` slots, and holds it. A dead process's slot expires."""
    names = [keys.note(f"{part}:{name}") for part in ("seated", "waiting", "heard")]
    holder, script = secrets.token_hex(8), store.redis.register_script(ACQUIRE)
    lease_ms, interval = int(store.lease_seconds * 1000), store.lease_seconds / 4

    async def acquire() -> int:
        return int(await script(names, [holder, limit, lease_ms, int(gives_way)]))

    async def keep_alive() -> None:
        while True:
            await asyncio.sleep(interval)
            with suppress(RedisError):
                await acquire()

    heartbeat: list[asyncio.Task[None]] = []
    try:
        if position := await acquire():
            await on_wait()
        while position:
            await asyncio.sleep(min(SHORTEST_PAUSE * position, interval))
            position = await acquire()
        heartbeat.append(asyncio.create_task(keep_alive()))
        yield
    finally:
        await cancel(*heartbeat)
        with suppress(RedisError):
            async with store.redis.pipeline() as pipe:
                for key in names:
                    pipe.zrem(key, holder)
                await pipe.execute()
