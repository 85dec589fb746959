"""Whether Redis is one that we can use, and keeps what it has acknowledged."""

from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError, ResponseError

from bot.app.doctor.findings import Check, Finding
from bot.project import Project
from bot.storage import formats, keys
from bot.storage.embedded_redis import embedded_redis
from bot.storage.entries import FormatTooNewError

OLDEST = 7
IF_SILENT = "Check that it runs at REDIS_URL, or unset that to use the embedded Redis."
WRITABLE = Finding("Redis access", "ok", "It runs our scripts, and takes writes.")
PROBE = "return redis.call('SET', KEYS[1], 1, 'EX', 1)"
WHERE = "in redis.conf, or in your provider's settings."


def check(project: Project, seconds: float) -> Check:
    """Checks Redis's version, access, persistence and eviction policy."""
    return Check("Redis", _findings(project, seconds), IF_SILENT)


async def _findings(project: Project, seconds: float) -> AsyncIterator[Finding]:
    with ExitStack() as stack:
        given = project.settings.redis_url
        url = given or stack.enter_context(embedded_redis(project.data_folder, seconds))
        once = Retry(NoBackoff(), 0)
        async with Redis.from_url(url, retry=once, protocol=2, decode_responses=True) as redis:
            try:
                info = await redis.info()
                yield _version(info, embedded=not given)
                await formats.check(redis)
                yield await _access(redis)
                yield _persistence(info, await _setting(redis, "appendfsync"))
                yield _eviction(info.get("maxmemory_policy"))
            except FormatTooNewError as error:
                yield Finding("Stored data", "failed", str(error), "Install the newest release.")
            except RedisError as error:
                yield Finding("Redis", "failed", f"It can't be used: {error}", _fix_for(error))


def _fix_for(error: RedisError) -> str:
    if isinstance(error, AuthenticationError):
        return "Correct the user and the password in REDIS_URL, percent-encoded."
    if isinstance(error, ResponseError):
        return "Allow INFO for this user: before each write, it shows if there are replicas."
    return IF_SILENT


def _version(info: Mapping[str, Any], embedded: bool) -> Finding:
    check, version = "Redis version", str(info["redis_version"])
    if int(version.partition(".")[0]) < OLDEST:
        return Finding(check, "failed", f"It is {version}.", f"Use {OLDEST}.0 or later, or Valkey.")
    if info.get("cluster_enabled"):
        return Finding(check, "failed", "It is a cluster.", "Use a Redis with cluster mode off.")
    return Finding(check, "ok", f"It is {version}{', embedded' if embedded else ''}.")


async def _access(redis: Redis) -> Finding:
    try:
        await redis.register_script(PROBE)([keys.note("doctor")])
    except ResponseError as error:
        fix = (
            "Point REDIS_URL at the primary, see that it has memory and disk to spare, and let "
            f"this user run scripts and write keys that start with {keys.PREFIX}:."
        )
        return Finding(WRITABLE.check, "failed", f"It refuses a write: {error}", fix)
    return WRITABLE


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
