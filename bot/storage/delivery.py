"""What chat delivery keeps for itself: receipts, which message shows which turn, and notes."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

# KEYS: the receipt, and the log if it is a conversation's.
SWAP = """
if KEYS[2] and redis.call('EXISTS', KEYS[2]) == 0 then return 0 end
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1
"""

# KEYS: the times of the latest calls, newest first. ARGV: the most in a window, its length in ms.
TAKE = """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local wait = (redis.call('LINDEX', KEYS[1], ARGV[1] - 1) or 0) + ARGV[2] - now
if wait > 0 then return wait end
redis.call('LPUSH', KEYS[1], string.format('%d', now))
redis.call('LTRIM', KEYS[1], 0, 999)
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 0
"""


@dataclass
class StoredReceipt:
    """A receipt's key in Redis, and the value that was last read or written there."""

    _store: Store
    _keys: list[str]
    _text: str

    @property
    def fields(self) -> Any:
        return readable(self._text) if self._text else {}

    async def swap(self, fields: dict[str, Any]) -> bool:
        """Saves new fields. False if another process has changed them, or the log is erased."""
        text = to_json({"v": FORMAT, **fields}).decode()
        if swapped := await self._store.redis.register_script(SWAP)(self._keys, [self._text, text]):
            self._text = text
        return bool(swapped)


class DeliveryStore:
    """The only part of Redis that an adapter reaches. A note is shared by replicas, and expires."""

    def __init__(self, store: Store) -> None:
        self.lease_seconds = store.lease_seconds
        self._store, self._redis = store, store.redis

    async def receipt(self, name: str, *, of_log: bool) -> StoredReceipt:
        """The receipt of that name. With `of_log`, it can't be saved once that log is erased."""
        stored: Any = await self._redis.get(key := keys.delivery(name))
        return StoredReceipt(self._store, [key, keys.log(name)] if of_log else [key], stored or "")

    async def record_turn(self, conversation: str, message: str, turn: int) -> None:
        """Remembers that a message shows a turn."""
        await self._store.put(conversation, keys.posted(conversation), message, turn)

    async def turns(self, conversation: str) -> dict[str, int]:
        """The turn that each message shows."""
        posted: Any = await self._redis.hgetall(keys.posted(conversation))
        return {message: int(turn) for message, turn in posted.items()}

    async def note(self, name: str, seconds: float, value: str = "1") -> None:
        """Stores a note that expires after this many seconds."""
        await self._redis.set(keys.note(name), value, px=int(seconds * 1000))

    async def is_first(self, name: str, seconds: int) -> bool:
        """Stores a note, and returns whether it is the first of that name."""
        return bool(await self._redis.set(keys.note(name), 1, nx=True, ex=seconds))

    async def notes(self, *names: str) -> set[str]:
        """The values of these notes, leaving out those that don't exist."""
        values: Any = await self._redis.mget(list(map(keys.note, names)))
        return set(values) - {None}

    async def seconds_left(self, name: str) -> float:
        """The time until a note expires, or 0 if there is none."""
        return max(0, int(await self._redis.pttl(keys.note(name)))) / 1000

    async def take_turn(self, name: str, most: int, seconds: float) -> float:
        """Counts a call and returns 0 or, if `most` were made in the last `seconds`, the wait."""
        take = self._redis.register_script(TAKE)
        return int(await take([keys.note(name)], [most, int(seconds * 1000)])) / 1000
