"""A conversation's files: what people attached, and the pictures that agents made."""

import base64
from typing import Any

from bot.storage import keys
from bot.storage.store import Store

SHOWN = "shown:"  # starts the name of an image that goes into prompts
MADE = "made:"  # and of a file from a tool, as made:CALL:PLACE:NAME


def made_name(call: int, place: int, name: str) -> str:
    """What a call's file is stored under. A later file of the same name does not replace it."""
    return f"{MADE}{call:06}:{place}:{name}"


def own_name(stored: str) -> str:
    """A stored file's name, as people and agents know it."""
    return stored.rpartition(":")[2] if stored.startswith(MADE) else stored


async def keep(store: Store, conversation: str, name: str, content: bytes) -> None:
    """Stores a file with a conversation."""
    await store.put(conversation, keys.files(conversation), name, base64.b64encode(content))


async def load(store: Store, conversation: str, name: str) -> bytes:
    """A file's content, which is empty if there is no such file."""
    stored: Any = await store.redis.hget(keys.files(conversation), name)
    return base64.b64decode(stored or "")


async def names(store: Store, conversation: str) -> list[str]:
    """The sorted names of a conversation's files."""
    stored: Any = await store.redis.hkeys(keys.files(conversation))
    return sorted(stored)
