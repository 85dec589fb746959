"""One process at a time does a queue's work on a conversation."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from redis.asyncio.lock import Lock
from redis.exceptions import LockError, RedisError

from bot.cancellation import to_the_end, unless
from bot.storage import keys
from bot.storage.store import Store


async def under_lease(
    store: Store,
    queue: str,
    conversation: str,
    work: Callable[[], Coroutine[Any, Any, bool]],
    patience: float,
) -> bool | None:
    """The work's answer. False if another process has the lease, None if it ran out meanwhile."""
    lock = store.redis.lock(
        keys.lease(queue, conversation),
        timeout=store.lease_seconds,
        sleep=0.05,
        blocking_timeout=patience,
        thread_local=False,
    )
    # With a token of our own, even a lease that was granted as we were cancelled is given back.
    token = secrets.token_hex().encode()
    try:
        if not await lock.acquire(token=token):
            return False
        return await unless(_renew_until_lost(lock, store.lease_seconds / 4), work())
    finally:
        await to_the_end(_give_back(lock, token, store.lease_seconds))


async def _give_back(lock: Lock, token: bytes, seconds: float) -> None:
    """After so many seconds, it has run out by itself."""
    with suppress(RedisError, TimeoutError):
        async with asyncio.timeout(seconds):
            await lock.do_release(token)


async def _renew_until_lost(lock: Lock, interval: float) -> None:
    while True:
        await asyncio.sleep(interval)
        try:
            await lock.reacquire()
        except LockError:
            return
        except RedisError:
            continue  # nobody else can reach it to take over, or the next renewal will say so
