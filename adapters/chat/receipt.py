"""How far a conversation has been delivered."""

from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import to_json

from bot.runtime import keys
from bot.runtime.entries import FORMAT, readable
from bot.runtime.store import Store


class Shown(BaseModel):
    message: str
    digest: str
    buttons: str
    withheld: bool = False


class Receipt(BaseModel):
    entries: int = 0  # how many of the log's entries are wholly posted
    done: list[str] = []  # the keys posted of the next one
    unsure: str | None = None  # a key that was sent, or was about to be, with no answer yet
    refused: bool = False  # whether part of that entry could not be shown
    last: str = ""  # the id of our latest message
    cards: dict[str, Shown] = {}

    @classmethod
    async def load(cls, store: Store, conversation: str) -> Self:
        stored: Any = await store.redis.get(keys.delivery(conversation))
        return cls.model_validate(readable(stored)) if stored else cls()

    async def save(self, store: Store, conversation: str) -> None:
        fields = self.model_dump(exclude_defaults=True)
        await store.redis.set(keys.delivery(conversation), to_json({"v": FORMAT, **fields}))
