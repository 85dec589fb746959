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
_UPGRADE = """
local mark = redis.call('GET', KEYS[1])
if mark and cjson.decode(mark).v < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[2]) end
"""


async def mark(redis: Redis) -> None:
    """Records this release's format, unless Redis already has one."""
    await redis.set(keys.FORMAT, _MARK, nx=True)


async def upgrade(redis: Redis) -> None:
    """Raises an older recorded format to this one, which stops the older release's processes."""
    await redis.register_script(_UPGRADE)([keys.FORMAT], [FORMAT, _MARK])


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
