"""How far a conversation has been delivered."""

from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import to_json

from bot import keys
from bot.runtime.entries import FORMAT, readable
from bot.runtime.store import Store

SWAP = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1
"""


class Overtaken(Exception):
    """Another process has delivered more since this receipt was loaded."""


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

    _stored: str = ""

    @classmethod
    async def load(cls, store: Store, conversation: str) -> Self:
        stored: Any = await store.redis.get(keys.delivery(conversation))
        receipt = cls.model_validate(readable(stored)) if stored else cls()
        receipt._stored = stored or ""
        return receipt

    async def save(self, store: Store, conversation: str) -> None:
        """Comes before every post and edit, which stops a process that outlived its lease."""
        text = to_json({"v": FORMAT, **self.model_dump(exclude_defaults=True)}).decode()
        swap = store.redis.register_script(SWAP)
        if not await swap([keys.delivery(conversation)], [self._stored, text]):
            raise Overtaken
        self._stored = text
