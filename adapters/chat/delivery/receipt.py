"""How far a conversation has been delivered."""

from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import to_json

from adapters.chat.platform import OwnMessage, order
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


class StaleReceiptError(Exception):
    """Another process has delivered more since this receipt was loaded, or the log is erased."""


class Shown(BaseModel):
    message: str
    digest: str
    buttons: str
    withheld: bool = False


class Receipt(BaseModel):
    entries: int = 0  # how many of the log's entries are wholly posted
    done: list[str] = []  # the keys posted of the next one
    unsure: str | None = None  # a key that was sent, or was about to be, with no answer yet
    marks: frozenset[str] = frozenset()  # what that post can be known by
    arrived: str = ""  # its message, while we look for other copies
    refused: bool = False  # whether part of that entry could not be shown
    last: str = ""  # the id of our latest message
    cards: dict[str, Shown] = {}

    # Only for posts that were sent again, of which an earlier try may still arrive.
    doubted: dict[str, str] = {}  # a mark -> the message that such a copy would come after
    kept: set[str] = set()  # the messages with those marks that belong in the thread
    spare: set[str] = set()  # and those that don't

    _keys: list[str]
    _stored: str

    @classmethod
    async def load(cls, store: Store, name: str, *log: str) -> Self:
        stored: Any = await store.redis.get(keys.delivery(name))
        receipt = cls.model_validate(readable(stored)) if stored else cls()
        receipt._keys, receipt._stored = [keys.delivery(name), *log], stored or ""
        return receipt

    async def save(self, store: Store) -> None:
        """Comes before every post and edit, which stops a process that outlived its lease."""
        text = to_json({"v": FORMAT, **self.model_dump(exclude_defaults=True)}).decode()
        if not await store.redis.register_script(SWAP)(self._keys, [self._stored, text]):
            raise StaleReceiptError
        self._stored = text

    def be_sure(self) -> None:
        """The post that was on its way has been dealt with."""
        self.unsure, self.marks, self.arrived = None, frozenset(), ""

    def can_spare(self, sent: OwnMessage) -> bool:
        if sent.id in self.kept or any(card.message == sent.id for card in self.cards.values()):
            return False
        if self.unsure and not self.arrived and sent.marks & self.marks:
            return sent.id in self.spare  # or it may be the one on its way; its sender will look
        doubts = sent.marks & self.doubted.keys()
        return any(order(sent.id) > order(self.doubted[mark]) for mark in doubts)
