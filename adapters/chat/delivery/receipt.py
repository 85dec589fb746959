"""How far a conversation has been delivered."""

from typing import Self

from pydantic import BaseModel

from adapters.chat.platform import OwnMessage, order
from bot.app import App, StoredReceipt


class StaleReceiptError(Exception):
    """Another process has delivered more since this receipt was loaded, or the log is erased."""


class Shown(BaseModel):
    """A posted card: its message, and what that shows now."""

    message: str
    digest: str
    buttons: str
    withheld: bool = False


class Receipt(BaseModel):
    """What has been posted of a conversation, and which post may be on its way."""

    entries: int = 0  # how many of the log's entries are wholly posted
    done: list[str] = []  # the keys posted of the next one
    unsure: str | None = None  # a key that was sent, or was about to be, with no answer yet
    marks: frozenset[str] = frozenset()  # what that post can be known by
    arrived: str = ""  # its message, while we look for other copies
    refused: bool = False  # whether part of that entry could not be shown
    last: str = ""  # the id of our latest message
    cards: dict[str, Shown] = {}
    minutes: list[str] = []  # the messages that show the latest minutes
    excerpt: str = ""  # and the one in the channel

    # Only for posts that were sent again, of which an earlier try may still arrive.
    doubted: dict[str, str] = {}  # a mark -> the message that such a copy would come after
    kept: set[str] = set()  # the messages with those marks that belong in the thread
    spare: set[str] = set()  # and those that don't

    _stored: StoredReceipt

    @classmethod
    async def load(cls, app: App, name: str, *, of_log: bool = False) -> Self:
        """The receipt of a conversation or an experiment. See `DeliveryStore.receipt`."""
        stored = await app.delivery.receipt(name, of_log=of_log)
        receipt = cls.model_validate(stored.fields)
        receipt._stored = stored
        return receipt

    async def save(self, *, unless_note: str = "", turn: tuple[str, int] | None = None) -> float:
        """Stores the receipt. It precedes each post, to stop a process that lost its lease.

        See `StoredReceipt.swap` for the arguments. It returns 0, or the seconds to wait.
        """
        fields = self.model_dump(exclude_defaults=True)
        if (wait := await self._stored.swap(fields, unless_note=unless_note, turn=turn)) is None:
            raise StaleReceiptError
        return wait

    def clear_unsure(self) -> None:
        """Forgets the post that was on its way, now that its outcome is known."""
        self.unsure, self.marks, self.arrived = None, frozenset(), ""

    def is_duplicate(self, sent: OwnMessage) -> bool:
        """Whether a message is an extra copy that can be deleted."""
        if sent.id in self.kept or any(card.message == sent.id for card in self.cards.values()):
            return False
        if self.unsure and not self.arrived and sent.marks & self.marks:
            return sent.id in self.spare  # or it may be the one on its way; its sender will look
        doubts = sent.marks & self.doubted.keys()
        return any(order(sent.id) > order(self.doubted[mark]) for mark in doubts)
