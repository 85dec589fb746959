"""The knowledge bases, as one caller may see and change them."""

import json
from collections.abc import Callable
from typing import NamedTuple

from bot.app.application import App
from bot.app.permissions import Caller, require_admin
from bot.documents.formats import DOCUMENT_SUFFIXES
from bot.errors import ForbiddenError
from bot.knowledge.bases import (
    MOST_BYTES,
    Change,
    check_name,
    check_size,
    entry_for,
    is_outdated,
    names,
)
from bot.knowledge.passages import citable
from bot.meeting.values import Passage
from bot.storage.standalone_meter import StandaloneMeter
from bot.text import counted

__all__ = ["DOCUMENT_SUFFIXES", "MOST_BYTES", "check_name", "check_size", "citable"]


class ListedBase(NamedTuple):
    """A base in a list."""

    name: str
    type: str
    documents: int


class ListedDocument(NamedTuple):
    """A document in a list."""

    name: str
    passages: int
    indexed: bool
    outdated: bool  # whether it would gain from being added again

    @property
    def summary(self) -> str:
        """What a list says after its name."""
        notes = [counted(self.passages, "passage")]
        notes += [] if self.indexed else ["not indexed yet"]
        notes += ["add it again: this release reads it better"] if self.outdated else []
        return " · ".join(notes)


class Found(NamedTuple):
    """A search's passages, best first, and what kept it from being complete."""

    passages: list[Passage]
    warnings: list[str]


class Knowledge:
    """A channel reaches only the bases whose `channels` allow it, and only admins change one."""

    def __init__(self, app: App, caller: Caller) -> None:
        self._app, self._caller, self._bases = app, caller, app.bases
        self._meter = StandaloneMeter(
            app.project, app.store, caller.place, caller.person, "knowledge"
        )

    @property
    def tokens(self) -> int:
        """What its model calls have been charged so far."""
        return self._meter.tokens

    async def names(self) -> list[str]:
        """The names of all bases, also of those that the channel can't use."""
        return await names(self._app.project, self._app.store.redis)

    async def bases(self) -> list[ListedBase]:
        """The bases that the channel can use."""
        entries = {name: entry_for(self._app.project, name) for name in await self.names()}
        return [
            ListedBase(name, entry.type, len(await self._bases.documents(name)))
            for name, entry in entries.items()
            if self._caller.place.may_use(entry.channels)
        ]

    async def documents(self, base: str, *, required: bool = False) -> list[ListedDocument]:
        """A base's documents. If they are `required`, having none is an error."""
        self._require_channel(base)
        if required:
            await self._bases.require(base)
        documents, waiting = await self._bases.documents(base), await self._bases.unindexed(base)
        return [
            ListedDocument(each.name, each.passages, each.name not in waiting, is_outdated(each))
            for each in documents
        ]

    async def search(self, base: str, query: str) -> Found:
        """What a role would find."""
        self._require_channel(base)
        warnings: list[str] = []

        async def warn(text: str) -> None:
            warnings.append(text)

        return Found(await self._bases.search(base, query, self._meter, warn), warnings)

    def hint(self, base: str) -> str:
        """How to have a base searched by meaning, or nothing if it is."""
        if entry_for(self._app.project, base).embedding_model:
            return ""
        entry = f"{{{json.dumps(base, ensure_ascii=False)}: {{embedding_model: local}}}}"
        return (
            f"This base is searched by words. To search it by meaning too, put "
            f"'knowledge_bases: {entry}' in greenroom.yaml, and add the files again."
        )

    async def add(self, base: str, document: str, content: bytes) -> Change:
        """Adds or replaces a document. Call `index` after the last one."""
        await self.require_may_change(base)
        return await self._bases.add(base, document, content)

    async def index(
        self, base: str, progress: Callable[[int, int], None] = lambda *_: None
    ) -> bool:
        """Brings vectors or a graph up to date. False if there was nothing to do."""
        await self.require_may_change(base)
        return await self._bases.index(base, self._meter, progress)

    async def remove(self, base: str, document: str) -> None:
        """Removes a document."""
        await self.require_may_change(base)
        await self._bases.remove(base, document)

    async def require_may_change(self, base: str) -> None:
        """Raises `ForbiddenError` unless the caller may add to the base."""
        await require_admin(self._app.project, self._caller)
        self._require_channel(base)

    def _require_channel(self, base: str) -> None:
        if not self._caller.place.may_use(entry_for(self._app.project, base).channels):
            raise ForbiddenError(
                f"'{base}' is not for this channel. See its 'channels' in greenroom.yaml."
            )
