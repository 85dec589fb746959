"""Writes and reads backups: all lasting data in Redis, as JSON Lines for any Redis or Valkey.

The first line gives the format, and the last a digest of all before it. Each between is a `Row`.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import aclosing, suppress
from itertools import chain, pairwise
from typing import IO, NamedTuple

from pydantic import JsonValue, TypeAdapter
from pydantic_core import from_json, to_json

from bot import clock
from bot.errors import UserError
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store
from bot.upkeep import consistent_copy
from bot.upkeep.consistent_copy import Kind, OvertakenError


class Row(NamedTuple):
    """One stored value, as a line of a backup."""

    kind: Kind
    key: str
    field: str  # of a hash; a sorted set's member; a stream entry's id
    value: JsonValue  # an object is stored as its JSON text

    @property
    def stored(self) -> str:
        return self.value if isinstance(self.value, str) else to_json(self.value).decode()


_HEAD = TypeAdapter(tuple[Kind, str, str])
_OURS = f"{keys.PREFIX}:"


async def write(store: Store, file: IO[bytes]) -> int:
    """Writes a backup to the file, and returns the number of conversations in it."""
    while True:
        file.seek(0)
        file.truncate()
        with suppress(OvertakenError):
            return await _write(store, file)


def read(lines: Iterable[bytes], name: str) -> tuple[float, Iterator[Row]]:
    """When a backup was made, and its rows. Going through a damaged one raises `UserError`."""
    rest = filter(None, map(bytes.strip, lines))
    first = next(rest, b"")
    try:
        made = float(readable(first)["backup"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{name} is not a file that 'greenroom backup' wrote.") from None
    return made, _rows(first, rest, name)


async def _write(store: Store, file: IO[bytes]) -> int:
    line = to_json({"v": FORMAT, "backup": round(clock.now(), 3)})
    file.write(line + b"\n")
    digest = hashlib.sha256(line)
    count = conversations = 0
    async with aclosing(consistent_copy.values(store)) as values:
        async for kind, key, field, text in values:
            value = int(text) if kind == "expiry" else _legible(text)
            file.write((line := to_json((kind, key, field, value))) + b"\n")
            digest.update(line)
            count += 1
            conversations += (kind, field) == ("stream", "0-1")
    if not count:
        raise UserError("Nothing is stored here. Run this in the project folder.")
    file.write(to_json({"sha256": digest.hexdigest()}) + b"\n")
    return conversations


def _rows(first: bytes, rest: Iterator[bytes], name: str) -> Iterator[Row]:
    digest = hashlib.sha256(first)
    with suppress(ValueError, TypeError):
        for line, following in pairwise(chain(rest, [b""])):
            if not following:
                if from_json(line) == {"sha256": digest.hexdigest()}:
                    return
                break
            digest.update(line)
            *head, value = from_json(line)
            if not (row := Row(*_HEAD.validate_python(head), value)).key.startswith(_OURS):
                break
            yield row
    raise UserError(f"{name} is cut short, changed or damaged. Use another copy of it.")


def _legible(stored: str) -> JsonValue:
    """JSON is shown as it is, and not as a string, if it comes back the same to the byte."""
    try:
        value: JsonValue = from_json(stored, allow_inf_nan=False)
    except ValueError:
        return stored
    return value if isinstance(value, dict) and to_json(value).decode() == stored else stored
