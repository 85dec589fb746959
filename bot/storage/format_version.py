"""Keeps a release away from a Redis that a newer one has taken over."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.errors import UserError
from bot.storage import keys
from bot.storage.entries import FORMAT, readable

SECONDS = 5

_MARK = to_json({"v": FORMAT})
# KEYS: the format, the note of an upgrade. ARGV: the format, its mark.
_UPGRADE = """
local mark = redis.call('GET', KEYS[1])
local format = mark and cjson.decode(mark).v
if format and format < tonumber(ARGV[1]) then
  if format == 1 then redis.call('SET', KEYS[2], 1) end
  redis.call('SET', KEYS[1], ARGV[2])
end
return redis.call('EXISTS', KEYS[2])
"""
# KEYS: the ended, the unfiled. ARGV: conversations.
_LIST_AS_UNFILED = """
for _, id in ipairs(ARGV) do
  redis.call('ZADD', KEYS[2], redis.call('ZSCORE', KEYS[1], id) or 0, id)
end
"""
_AT_ONCE = 1000


class RestoreUnfinishedError(UserError):
    """What Redis holds is only part of a backup."""

    def __init__(self) -> None:
        super().__init__(
            "A restore into this Redis has not finished. If it was interrupted, run "
            "'greenroom restore' again."
        )


async def mark(redis: Redis) -> None:
    """Records this release's format, unless Redis already has one."""
    await redis.set(keys.FORMAT, _MARK, nx=True)


async def upgrade(redis: Redis) -> None:
    """Raises an older recorded format to this one, which stops the older release's processes."""
    if not await redis.eval(_UPGRADE, 2, keys.FORMAT, keys.UPGRADING, FORMAT, _MARK):
        return
    # Format 1 had no archive. If this is interrupted, the next process does it again.
    tasks: Any = await redis.hkeys(keys.TASKS)
    lists = await asyncio.gather(*(redis.lrange(keys.conversations(each), 0, -1) for each in tasks))
    ids = [each for held in lists for each in held]
    for start in range(0, len(ids), _AT_ONCE):
        await redis.eval(_LIST_AS_UNFILED, 2, keys.ENDED, keys.UNFILED, *ids[start:][:_AT_ONCE])
    await redis.delete(keys.UPGRADING)


async def check(redis: Redis, *, to_restore: bool = False) -> None:
    """Raises `UserError` if a newer release has used this Redis, or a restore is unfinished."""
    stored: Any = await redis.mget(keys.FORMAT, keys.RESTORING)
    if stored[0]:
        readable(stored[0])
    if stored[1] and not to_restore:
        raise RestoreUnfinishedError


async def watch(redis: Redis) -> None:
    """Repeats `check` for ever, so that a worker stops after a newer release starts."""
    while True:
        await asyncio.sleep(SECONDS)
        with suppress(RedisError):
            await check(redis)
