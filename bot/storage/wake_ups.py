"""Wake-ups and timers. Both only say where to look: the due sets and the logs are the truth."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import aclosing
from typing import Any

from redis.exceptions import RedisError

from bot import clock
from bot.storage import keys
from bot.storage.batching import BatchingRedis
from bot.storage.log import MAKE_DUE, STEPS
from bot.storage.store import Store

BLOCK_SECONDS, AT_ONCE, RETRY_SECONDS = 5, 20, 0.5

# KEYS: the timers. ARGV: now.
RING = f"""{MAKE_DUE}
for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 500)) do
  make_due('{STEPS}', id)
  redis.call('ZREM', KEYS[1], id)
end
"""

# KEYS: a process's own list. ARGV: a token.
PROBE = """
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[1], 10)
"""

# KEYS: Docket's schedule and stream. A worker works each timer out again from the log.
ADOPT = f"""{MAKE_DUE}
local function adopt(call)
  local id = string.match(call, '^(.*):timer$')
  if id then make_due('{STEPS}', id) end
end
local calls = redis.call('ZRANGE', KEYS[1], 0, 499)
for _, call in ipairs(calls) do adopt(call) redis.call('ZREM', KEYS[1], call) end
local entries = redis.call('XRANGE', KEYS[2], '-', '+', 'COUNT', 500)
for _, entry in ipairs(entries) do
  for n = 1, #entry[2], 2 do if entry[2][n] == 'key' then adopt(entry[2][n + 1]) end end
  redis.call('XDEL', KEYS[2], entry[1])
end
return #calls + #entries
"""


class Listener:
    """One process's end of a queue. Each wake-up goes to the process that has waited longest."""

    def __init__(self, store: Store, queue: str) -> None:
        self._store, self._queue = store, queue
        self._own = keys.wake(f"{queue}:{secrets.token_hex(8)}")
        self._probes: dict[str, asyncio.Event] = {}

    async def listen(self, wake: Callable[[str], None]) -> None:
        """Calls `wake` with each conversation, until cancelled. It outlasts any fault of Redis."""
        lists = [self._own, keys.wake(self._queue)]
        async with aclosing(BatchingRedis(connection_pool=self._store.pool)) as redis:
            while True:
                try:
                    taken: Any = await redis.blmpop(
                        BLOCK_SECONDS, len(lists), *lists, direction="LEFT", count=AT_ONCE
                    )
                except RedisError:
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                for each in taken[1] if taken else ():
                    if taken[0] != self._own:
                        wake(each)
                    elif probe := self._probes.get(each):
                        probe.set()

    async def send_probe(self) -> asyncio.Event:
        """Sends this listener a wake-up, as an append does. The event is set when it arrives."""
        token = secrets.token_hex(8)
        self._probes = dict(list(self._probes.items())[-100:]) | {token: asyncio.Event()}
        arrived = self._probes[token]
        await self._store.redis.eval(PROBE, 1, self._own, token)
        return arrived


async def ring_timers(store: Store) -> float | None:
    """Wakes the conversations whose time has come. Returns the seconds until the next, if any."""
    while first := await store.redis.zrange(keys.TIMERS, 0, 0, withscores=True):
        if (left := float(first[0][1]) - clock.now()) > 0:
            return left
        await store.redis.eval(RING, 1, keys.TIMERS, clock.now())
    return None


async def adopt_old_timers(store: Store) -> None:
    """Takes over the timers of format 1, which a release on its way out may still be setting."""
    schedule, stream = (f"{keys.docket(STEPS)}:{part}" for part in ("queue", "stream"))
    while await store.redis.eval(ADOPT, 2, schedule, stream):
        pass


async def drop_old_queues(store: Store) -> None:
    """Deletes what is left of format 1's queues."""
    if await store.redis.exists(f"{keys.docket(STEPS)}:stream"):
        await adopt_old_timers(store)
        async for key in store.redis.scan_iter(f"{keys.docket('')}*", count=1000):
            await store.redis.unlink(key)
