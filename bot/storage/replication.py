"""Makes sure that a failover can't lose the record that a write has begun."""

import asyncio
import time
from typing import Any

from redis.exceptions import RedisError, ResponseError

from bot.storage import keys
from bot.storage.log import IS_LAST, Log
from bot.storage.redis_errors import diagnosis
from bot.storage.store import Store

WAIT_MS = 3000
AWAITED_SECONDS = 3600  # for so long a primary that has lost its last replica runs no write
PATIENCE_SECONDS = 20  # enough for a failover

LAGGING = "Redis's replicas lag behind."
NO_REPLICA = "Redis has lost its replica, and could forget this write."
NO_INFO = "Redis refuses INFO, so Greenroom can't tell whether it has replicas."

HAD_REPLICA = keys.note("had-replica")  # the replication id of the primary that had one

# KEYS: the log, a note. ARGV: an entry's number, its start.
# WAIT covers what came before its own connection's last write, so it needs one.
STILL_LOGGED = f"""{IS_LAST}
local id = '0-' .. ARGV[1]
if not is_last(redis.call('XRANGE', KEYS[1], id, id), ARGV[1], ARGV[2]) then return 0 end
redis.call('SET', KEYS[2], 1, 'EX', 1)
return 1
"""


class EntryLostError(RedisError):
    """A failover has lost the end of a log. The work is done again from what is left."""


async def fault(store: Store) -> str:
    """Why no write could be confirmed now, or nothing. It also notes that there is a replica."""
    return (await _replicas(store))[1]


async def confirm(store: Store, log: Log) -> str:
    """Waits until the replicas have the log as it is now. Returns why not, or nothing."""
    length, head, deadline = log.length, log.head, time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            why = await _confirm(store, log.id, length, head)
            if await store.pool.check_primary():
                return why
        except EntryLostError:
            raise
        except RedisError as error:
            if time.monotonic() > deadline:
                return diagnosis(error).cause
            store.pool.moved()
            await asyncio.sleep(0.5)


async def forget_replica(store: Store) -> None:
    """Lets writes run on a primary whose replica is gone for good."""
    await store.redis.delete(HAD_REPLICA)


async def _confirm(store: Store, conversation: str, length: int, head: str) -> str:
    count, why = await _replicas(store)
    async with store.redis.pipeline(transaction=False) as pipe:
        pipe.eval(STILL_LOGGED, 2, keys.log(conversation), keys.note("confirm"), length, head)
        if count:
            pipe.wait(count, WAIT_MS)
        is_logged, *confirmed = await pipe.execute()
    if not is_logged:
        raise EntryLostError
    return why or (LAGGING if sum(confirmed) < count else "")


async def _replicas(store: Store) -> tuple[int, str]:
    """How many replicas follow the primary, and why that is not enough, if so."""
    try:
        info: Any = await store.redis.info("replication")
    except ResponseError:
        return 0, NO_INFO
    listed = (info.get(f"slave{n}", {}) for n in range(info.get("connected_slaves", 0)))
    count = sum(each.get("state") == "online" for each in listed)
    primary = str(info.get("master_replid"))  # a promoted replica gets a new one
    if count:
        await store.redis.set(HAD_REPLICA, primary, ex=AWAITED_SECONDS)
    elif await store.redis.get(HAD_REPLICA) == primary:
        return 0, NO_REPLICA
    return count, ""
