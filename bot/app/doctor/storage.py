"""Whether Redis is one that we can use, and keeps what it has acknowledged."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

from bot import clock
from bot.app import health
from bot.app.doctor.findings import Check, Finding
from bot.cancellation import cancel
from bot.project import Project
from bot.storage import format_version, freeze, replication
from bot.storage.embedded_redis import embedded_redis
from bot.storage.entries import FormatTooNewError
from bot.storage.redis_errors import SILENT, diagnosis
from bot.storage.store import Store, connected
from bot.storage.wake_ups import Listener

OLDEST, MOST_SKEW = 7, 60
IF_SILENT = "Check that it runs at REDIS_URL, or unset that to use the embedded Redis."
WRITABLE = Finding("Redis access", "ok", "It takes writes, and a wake-up comes through the queue.")
WHERE = "in redis.conf, or in your provider's settings."


def check(project: Project, seconds: float) -> Check:
    """Checks Redis's version, access, persistence, eviction policy, replicas and clock."""
    return Check("Redis", _findings(project, seconds), IF_SILENT)


async def _findings(project: Project, seconds: float) -> AsyncIterator[Finding]:
    async with AsyncExitStack() as stack:
        given = project.settings.redis_url
        url = given or stack.enter_context(embedded_redis(project.data_folder, seconds))
        store = await stack.enter_async_context(connected(project, url))
        try:
            info = await store.redis.info()
            yield _version(info, embedded=not given)
            await format_version.check(store.redis)
            yield await _access(store)
            yield _persistence(info, await _setting(store.redis, "appendfsync"))
            yield _eviction(info.get("maxmemory_policy"))
            await store.set_clock()
            async for finding in _warnings(store):
                yield finding
        except FormatTooNewError as error:
            yield Finding("Stored data", "failed", str(error), "Install the newest release.")
        except RedisError as error:
            fix = IF_SILENT if (found := diagnosis(error)) is SILENT else found.fix
            yield Finding("Redis", "failed", f"It can't be used: {error}", fix)


def _version(info: Mapping[str, Any], embedded: bool) -> Finding:
    check, version = "Redis version", str(info["redis_version"])
    if int(version.partition(".")[0]) < OLDEST:
        return Finding(check, "failed", f"It is {version}.", f"Use {OLDEST}.0 or later, or Valkey.")
    kind = ", embedded" if embedded else ", in a cluster" if info.get("cluster_enabled") else ""
    return Finding(check, "ok", f"It is {version}{kind}.")


async def _access(store: Store) -> Finding:
    """Takes the path that `/readyz` does, on a queue that has no work."""
    listener = Listener(store, "doctor")
    listening = asyncio.create_task(listener.listen(lambda _: None))
    try:
        fault = (await health.probe([listener])).fault
    finally:
        await cancel(listening)
    return Finding(WRITABLE.check, "failed", fault.cause, fault.fix) if fault else WRITABLE


async def _warnings(store: Store) -> AsyncIterator[Finding]:
    if fault := await replication.fault(store):
        fix = "Bring it back. If it is gone for good, run 'greenroom deployment forget-replica'."
        yield Finding("Redis replicas", "failed", f"No approved write can run. {fault}", fix)
    if name := await freeze.frozen_by(store):
        fix = "When that is no longer needed, run 'greenroom freeze --lift'."
        yield Finding("Writes", "warning", f"{name} has frozen all writes.", fix)
    if abs(skew := clock.skew()) > MOST_SKEW:
        found = f"This machine's clock is {skew:+.0f} s from Redis's, which Greenroom goes by."
        yield Finding("Clock", "warning", found, "Set both by NTP.")


async def _setting(redis: Redis, name: str) -> str | None:
    """None where CONFIG is refused, as most managed services do."""
    try:
        value = (await redis.config_get(name)).get(name)
    except ResponseError:
        return None
    return str(value) if value else None


def _persistence(info: Mapping[str, Any], fsync: str | None) -> Finding:
    check, appending = "Redis persistence", info.get("aof_enabled")
    if not fsync:
        found = f"The append-only file is {'on' if appending else 'off'}, and CONFIG is refused."
        fix = "Check with your provider that no acknowledged write can be lost."
        return Finding(check, "warning", found, fix)
    if not appending:
        found = "The append-only file is off, so a restart loses meetings and can repeat a write."
        fix = "Run CONFIG SET appendonly yes. Then set that and 'appendfsync always' in redis.conf."
        return Finding(check, "failed", found, fix)
    if fsync != "always":
        found = f"'appendfsync' is '{fsync}', so a power cut can lose the record of a write."
        return Finding(check, "warning", found, f"Set 'appendfsync always' {WHERE}")
    return Finding(check, "ok", "Every append is synced to disk.")


def _eviction(policy: str | None) -> Finding:
    check, fix = "Redis eviction", f"Set 'maxmemory-policy noeviction' {WHERE}"
    if not policy:
        return Finding(check, "warning", "It does not report its policy.", fix)
    if policy != "noeviction":
        return Finding(check, "failed", f"With '{policy}' it drops keys when memory is full.", fix)
    return Finding(check, "ok", "It drops no key.")
