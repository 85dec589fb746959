"""Keeps this release away from a Redis that a newer one has taken over."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot import keys
from bot.runtime.entries import FORMAT, readable

SECONDS = 5


async def mark(redis: Redis) -> None:
    await redis.set(keys.FORMAT, to_json({"v": FORMAT}), nx=True)


async def check(redis: Redis) -> None:
    """Raises `Newer`. It writes nothing."""
    stored: Any = await redis.get(keys.FORMAT)
    if stored:
        readable(stored)


async def watch(redis: Redis) -> None:
    """A worker's duty. It ends the process that an upgrade has left behind."""
    while True:
        await asyncio.sleep(SECONDS)
        with suppress(RedisError):
            await check(redis)
