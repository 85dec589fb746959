"""What a task's agents remember between its meetings. A task belongs to one channel."""

import hashlib
from typing import Any

from pydantic_core import to_json

from bot import clock
from bot.base_models import Frozen
from bot.errors import RefusedError, UserError
from bot.meeting.values import Note
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

MOST_NOTES = 50  # of one agent
NOTE_CHARACTERS = 500


class Memory(Frozen):
    """A note that an agent stored, and where and when it did so."""

    role: str
    text: str
    conversation: str
    time: float

    @property
    def id(self) -> str:
        """A hash of the note, so that a call that is repeated after a crash stores no copy."""
        return hashlib.sha256(f"{self.role}\n{self.text}".encode()).hexdigest()[:6]

    @property
    def note(self) -> Note:
        return Note(self.id, self.text)


async def recall(store: Store, task: str, role: str | None = None) -> list[Memory]:
    """A task's notes, or one role's, oldest first."""
    stored: Any = await store.redis.hvals(keys.memory(task))
    kept = (Memory.model_validate(readable(each)) for each in stored)
    return sorted((each for each in kept if role in (None, each.role)), key=lambda each: each.time)


async def keep(store: Store, task: str, role: str, text: str, conversation: str) -> Memory:
    """Stores a note. Raises `RefusedError` if the role has too many."""
    memory = Memory(role=role, text=text, conversation=conversation, time=round(clock.now(), 3))
    if len({each.id for each in await recall(store, task, role)} - {memory.id}) >= MOST_NOTES:
        raise RefusedError(f"You have {MOST_NOTES} notes, which is the most. Forget one first.")
    stored = to_json({"v": FORMAT, **dict(memory)})
    await store.put(conversation, keys.memory(task), memory.id, stored)
    return memory


async def erase(store: Store, task: str, which: str, role: str | None = None) -> int:
    """Erases a note by its id, or "all". Returns how many were erased."""
    ids = [each.id for each in await recall(store, task, role) if which.lower() in (each.id, "all")]
    if ids:
        await store.redis.hdel(keys.memory(task), *ids)
    elif which.lower() != "all":
        raise UserError(f"There is no note '{which}'. Give a note's id, or 'all'.")
    return len(ids)
