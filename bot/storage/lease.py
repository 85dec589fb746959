"""A lease: one process at a time does some work, and another takes over if it dies."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.lock import Lock
from redis.exceptions import LockError, RedisError

from bot.cancellation import to_the_end, unless

_held: ContextVar[Lock] = ContextVar("held")


async def under_lease(
    redis: Redis,
    key: str,
    work: Callable[[], Coroutine[Any, Any, bool]],
    *,
    seconds: float,
    patience: float | None,
) -> bool | None:
    """Does the work while it holds the lease, which it waits `patience` seconds for, or for ever.

    Returns the work's answer, False if another process kept the lease, or None if it was lost
    meanwhile. The work is then cancelled.
    """
    lock = redis.lock(
        key, timeout=seconds, sleep=0.05, blocking_timeout=patience, thread_local=False
    )
    # With a token of our own, even a lease that was granted as we were cancelled is given back.
    token = secrets.token_hex().encode()
    try:
        if not await lock.acquire(token=token):
            return False
        outer = _held.set(lock)
        try:
            return await unless(_renew_until_lost(lock, seconds / 4), work())
        finally:
            _held.reset(outer)
    finally:
        await to_the_end(_release(lock, token, seconds))


async def stop_if_lost() -> None:
    """Goes on only if the lease that the caller works under, if any, is still this process's.

    After a stall, work can run for a moment before the renewal finds the loss and cancels it.
    """
    if (lock := _held.get(None)) and not await lock.owned():
        await asyncio.Future()


async def _release(lock: Lock, token: bytes, seconds: float) -> None:
    """Releases the lease. It stops trying after `seconds`, when the lease has expired anyway."""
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
