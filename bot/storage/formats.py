"""Keeps a release away from a Redis that a newer one has taken over."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.storage import keys
from bot.storage.entries import FORMAT, readable

SECONDS = 5

_MARK = to_json({"v": FORMAT})
# KEYS: the format, tasks, the ended, the unfiled. ARGV: the format, its mark, the prefix of lists.
# Format 1 had no archive, so all its conversations have yet to be filed.
_UPGRADE = """
local mark = redis.call('GET', KEYS[1])
local format = mark and cjson.decode(mark).v
if not mark or format >= tonumber(ARGV[1]) then return end
for _, task in ipairs(format == 1 and redis.call('HKEYS', KEYS[2]) or {}) do
  for _, id in ipairs(redis.call('LRANGE', ARGV[3] .. task, 0, -1)) do
    redis.call('ZADD', KEYS[4], redis.call('ZSCORE', KEYS[3], id) or 0, id)
  end
end
redis.call('SET', KEYS[1], ARGV[2])
"""


async def mark(redis: Redis) -> None:
    """Records this release's format, unless Redis already has one."""
    await redis.set(keys.FORMAT, _MARK, nx=True)


async def upgrade(redis: Redis) -> None:
    """Raises an older recorded format to this one, which stops the older release's processes."""
    names = [keys.FORMAT, keys.TASKS, keys.ENDED, keys.UNFILED]
    await redis.register_script(_UPGRADE)(names, [FORMAT, _MARK, keys.conversations("")])


async def check(redis: Redis) -> None:
    """Raises `FormatTooNewError` if a newer release has used this Redis. It writes nothing."""
    stored: Any = await redis.get(keys.FORMAT)
    if stored:
        readable(stored)


async def watch(redis: Redis) -> None:
    """Repeats `check` for ever, so that a worker stops after a newer release starts."""
    while True:
        await asyncio.sleep(SECONDS)
        with suppress(RedisError):
            await check(redis)
