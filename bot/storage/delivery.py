"""What chat delivery keeps for itself: receipts, which message shows which turn, and notes."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from bot.storage import keys
from bot.storage.batching import run_script
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

# KEYS: the receipt. ARGV: what it must hold, its new value, the conversation if it is a log's,
# a note whose time is wanted, and a message with its turn.
SWAP = f"""
local before, receipt, id, note, message, turn = unpack(ARGV)
if id ~= '' and redis.call('EXISTS', '{keys.log("")}' .. id) == 0 then return false end
if (redis.call('GET', KEYS[1]) or '') ~= before then return false end
local wait = note ~= '' and redis.call('PTTL', note) or 0
if wait > 0 then return wait end
redis.call('SET', KEYS[1], receipt)
if message then redis.call('HSET', '{keys.posted("")}' .. id, message, turn) end
return 0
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
    _key: str
    _conversation: str
    _text: str

    @property
    def fields(self) -> Any:
        return readable(self._text) if self._text else {}

    async def swap(
        self, fields: dict[str, Any], *, unless_note: str = "", turn: tuple[str, int] | None = None
    ) -> float | None:
        """Saves new fields, and with them which turn a message shows. Returns 0 if it did.

        It returns None if another process has changed them, or the log is erased. While the note
        `unless_note` lasts, it saves nothing and returns the seconds left.
        """
        text = to_json({"v": FORMAT, **fields}).decode()
        note = keys.note(unless_note) if unless_note else ""
        values = [self._text, text, self._conversation, note, *(turn or ())]
        if (wait := await run_script(self._store.redis, SWAP, self._key, values)) == 0:
            self._text = text
        return None if wait is None else int(wait) / 1000


class DeliveryStore:
    """The only part of Redis that an adapter reaches. Processes share notes, which expire."""

    def __init__(self, store: Store) -> None:
        self.lease_seconds = store.lease_seconds
        self._store, self._redis = store, store.redis

    async def receipt(self, name: str, *, of_log: bool) -> StoredReceipt:
        """The receipt of that name. With `of_log`, it can't be saved once that log is erased."""
        stored: Any = await self._redis.get(key := keys.delivery(name))
        return StoredReceipt(self._store, key, name if of_log else "", stored or "")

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
