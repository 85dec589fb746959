"""The entries under `knowledge_bases`."""

from bot.frozen import Written
from bot.spaces.templates import ChatIds


class KnowledgeEntry(Written):
    channels: ChatIds | None = None
