"""Limits on how much happens at once, across replicas. Those who wait are seated in turn."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from redis.exceptions import RedisError

from bot.cancellation import cancel
from bot.storage import keys
from bot.storage.store import Store

SHORTEST_PAUSE = 0.05

# KEYS: the seated, the waiting, and when each was last heard from.
# ARGV: who asks, the number of seats, the lease in ms, and whether they give way to all others.
# Returns 0 once seated, and until then the place in the line.
ASK = """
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
    seats: int,
    on_wait: Callable[[], Awaitable[object]],
    gives_way: bool = False,
) -> AsyncIterator[None]:
    """A process that dies gives its seat up after the lease."""
    names = [keys.note(f"{part}:{name}") for part in ("seated", "waiting", "heard")]
    who, script, beat = (
        secrets.token_hex(8),
        store.redis.register_script(ASK),
        store.lease_seconds / 4,
    )

    async def ask() -> int:
        return int(
            await script(names, [who, seats, int(store.lease_seconds * 1000), int(gives_way)])
        )

    async def stay() -> None:
        while True:
            await asyncio.sleep(beat)
            with suppress(RedisError):
                await ask()

    staying: list[asyncio.Task[None]] = []
    try:
        if place := await ask():
            await on_wait()
        while place:
            await asyncio.sleep(min(SHORTEST_PAUSE * place, beat))
            place = await ask()
        staying.append(asyncio.create_task(stay()))
        yield
    finally:
        await cancel(*staying)
        with suppress(RedisError):
            async with store.redis.pipeline() as pipe:
                for key in names:
                    pipe.zrem(key, who)
                await pipe.execute()
