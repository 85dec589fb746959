"""Writes and reads backups: all lasting data in Redis, as JSON Lines for any Redis or Valkey.

The first line gives the format, and the last a digest of all before it. Each between is a `Row`.
"""

import hashlib
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import IO, Any, Literal, NamedTuple

from pydantic import JsonValue, TypeAdapter
from pydantic_core import from_json, to_json
from redis.asyncio.client import Pipeline

from bot.errors import UserError
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

Kind = Literal["string", "hash", "list", "set", "zset", "stream", "expiry"]

# ARGV: the prefixes of all keys, of Docket's, of the ledger's and of files.
# It sees one moment. Logs and files only grow, so they are read later and don't hold Redis up.
SNAPSHOT = """#!lua flags=no-writes
local reads = {string = {'GET'}, hash = {'HGETALL'}, list = {'LRANGE', 0, -1}, set = {'SMEMBERS'},
  zset = {'ZRANGE', 0, -1, 'WITHSCORES'}, stream = {'XLEN'}}
local found = {}
for _, key in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do
  local function under(n) return string.sub(key, 1, #ARGV[n]) == ARGV[n] end
  local kind, seconds = redis.call('TYPE', key).ok, redis.call('TTL', key)
  if not under(2) and (seconds < 0 or under(3)) then
    local read = under(4) and {'HKEYS'} or reads[kind]
    found[#found + 1] = {key, kind, seconds, redis.call(read[1], key, unpack(read, 2))}
  end
end
return found
"""


class Row(NamedTuple):
    """One stored value, as a line of a backup."""

    kind: Kind
    key: str
    field: str  # of a hash; a sorted set's member; a stream entry's id
    value: JsonValue  # an object is stored as its JSON text

    @property
    def stored(self) -> str:
        return self.value if isinstance(self.value, str) else to_json(self.value).decode()


class KeyVanishedError(Exception):
    """A conversation was removed while it was being copied."""


async def write(store: Store, file: IO[bytes]) -> int:
    """Writes a backup to the file, and returns the number of conversations in it."""
    while True:
        file.seek(0)
        file.truncate()
        line = to_json({"v": FORMAT, "backup": round(time.time(), 3)})
        file.write(line + b"\n")
        digest = hashlib.sha256(line)
        count = conversations = 0
        try:
            async for row in _rows(store):
                file.write((line := to_json(row)) + b"\n")
                digest.update(line)
                count += 1
                conversations += (row.kind, row.field) == ("stream", "0-1")
        except KeyVanishedError:
            continue
        if not count:
            raise UserError("Nothing is stored here. Run this in the project folder.")
        file.write(to_json({"sha256": digest.hexdigest()}) + b"\n")
        return conversations


def read(lines: Iterable[bytes], name: str) -> tuple[float, list[Row]]:
    """Checks a whole backup, and returns when it was made and its rows."""
    adapter, (first, *rest) = TypeAdapter(Row), [*filter(None, map(bytes.strip, lines))] or [b""]
    try:
        made = float(readable(first)["backup"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{name} is not a file that 'greenroom backup' wrote.") from None
    digest = hashlib.sha256(first)
    for line in rest[:-1]:
        digest.update(line)
    with suppress(ValueError):
        if rest and from_json(rest[-1]) == {"sha256": digest.hexdigest()}:
            rows = [adapter.validate_json(line) for line in rest[:-1]]
            if all(map(_is_ours, rows)):
                return made, rows
    raise UserError(f"{name} is cut short, changed or damaged. Use another copy of it.")


async def load(store: Store, rows: Iterable[Row]) -> None:
    """Stores the rows in one transaction. Refuses a Redis that already has Greenroom's data."""
    async with store.redis.pipeline() as pipe:
        await pipe.watch(keys.TASKS)
        if any(key != keys.FROZEN for key, *_ in await _snapshot(store)):
            raise UserError(
                "This Redis already holds Greenroom's data, and nothing was restored. Set "
                "REDIS_URL to an empty one, or GREENROOM_DATA_DIR to a new folder."
            )
        pipe.multi()  # type: ignore[no-untyped-call]
        for row in rows:
            _put(pipe, row)
        await pipe.execute()


def _is_ours(row: Row) -> bool:
    return row.key.startswith(f"{keys.PREFIX}:")


async def _snapshot(store: Store) -> list[Any]:
    prefixes = f"{keys.PREFIX}:", keys.docket(""), keys.spend(""), keys.files("")
    return sorted(await store.redis.register_script(SNAPSHOT)(args=prefixes))


async def _rows(store: Store) -> AsyncIterator[Row]:
    for key, kind, seconds, held in await _snapshot(store):
        for field, value in await _items(store, key, kind, held):
            yield Row(kind, key, field, _legible(value))
        if seconds > 0:
            yield Row("expiry", key, "", seconds)


async def _items(store: Store, key: str, kind: Kind, held: Any) -> Iterable[tuple[str, str]]:
    match kind:
        case "stream":
            entries: Any = await store.redis.xrange(key, count=held)
            if len(entries) < held:
                raise KeyVanishedError
            return [(number, fields["json"]) for number, fields in entries]
        case "hash" if key.startswith(keys.files("")):
            contents: Any = await store.redis.hmget(key, held)
            if None in contents:
                raise KeyVanishedError
            return zip(held, contents, strict=True)
        case "hash" | "zset":
            return sorted(zip(held[::2], held[1::2], strict=True))
        case "string":
            return [("", held)]
    return [("", value) for value in held]


def _legible(stored: str) -> JsonValue:
    """JSON is shown as it is, and not as a string, if it comes back the same to the byte."""
    try:
        value: JsonValue = from_json(stored, allow_inf_nan=False)
    except ValueError:
        return stored
    return value if isinstance(value, dict) and to_json(value).decode() == stored else stored


def _put(pipe: Pipeline, row: Row) -> None:
    match row.kind:
        case "string":
            pipe.set(row.key, row.stored)
        case "hash":
            pipe.hset(row.key, row.field, row.stored)
        case "list":
            pipe.rpush(row.key, row.stored)
        case "set":
            pipe.sadd(row.key, row.stored)
        case "zset":
            pipe.zadd(row.key, {row.field: float(row.stored)})
        case "stream":
            pipe.xadd(row.key, {"json": row.stored}, id=row.field)
        case "expiry":
            pipe.expire(row.key, int(row.stored))
