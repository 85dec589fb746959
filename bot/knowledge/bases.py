"""The knowledge bases of a project: adding to them, listing, removing and searching."""

import asyncio
import hashlib
from collections import defaultdict
from typing import TYPE_CHECKING, Literal

from redis.asyncio import Redis

from bot.config.knowledge import KnowledgeEntry
from bot.documents import text_of
from bot.errors import Mistake
from bot.knowledge import stored
from bot.knowledge.passages import citable, split
from bot.llm.meter import Meter
from bot.meeting.values import Passage
from bot.project import Project
from bot.text import clip, fold, named, suggest, well_formed

if TYPE_CHECKING:
    from bot.knowledge.bm25 import Bm25
    from bot.llm.client import Models

MOST_BYTES = 20_000_000  # of one file
LONGEST_QUERY = 8000

Change = Literal["added", "updated", "unchanged"]


def entry_for(project: Project, name: str) -> KnowledgeEntry:
    """A base that the config does not declare has the default settings."""
    declared = project.config.knowledge_bases
    return declared[known] if (known := named(name, declared)) else KnowledgeEntry()


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise Mistake(f"Can't read '{name}': it is over {MOST_BYTES // 10**6} MB. Split it up.")


class Bases:
    """Keeps each base's index until this or another process changes the base."""

    def __init__(self, project: Project, redis: Redis, models: "Models") -> None:
        self._project = project
        self._redis = redis
        self._models = models
        self._indexes: dict[str, tuple[str, Bm25]] = {}
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def names(self) -> list[str]:
        """Of the bases that are declared, or have documents."""
        held = [base.name for base in await stored.bases(self._redis)]
        names = {fold(name): name for name in (*held, *self._project.config.knowledge_bases)}
        return [names[each] for each in sorted(names)]

    async def documents(self, name: str) -> list[stored.Document]:
        return await stored.documents(self._redis, name)

    async def add(self, name: str, document: str, content: bytes) -> Change:
        """Replaces any document of that name."""
        base = await stored.base(self._redis, name)
        document, size = citable(document), entry_for(self._project, name).passage_characters
        check_size(document, len(content))
        digest = f"{(await asyncio.to_thread(hashlib.sha256, content)).hexdigest()}/{size}"
        before = await stored.document(self._redis, name, document)
        if before and before.digest == digest:
            return "unchanged"
        hide = self._project.secrets.hide
        passages = await asyncio.to_thread(lambda: split(hide(text_of(document, content)), size))
        if not passages:
            raise Mistake(f"Can't read '{document}': it has no text.")
        text = stored.Text(document=document, passages=tuple(passages))
        await stored.put(self._redis, base.name if base else name, digest, text)
        return "updated" if before else "added"

    async def remove(self, name: str, document: str) -> None:
        base = await self._base(name)
        if not await stored.document(self._redis, name, citable(document)):
            fix = suggest(document, [each.name for each in await self.documents(name)])
            raise Mistake(f"'{base.name}' has no document '{document}'. {clip(fix, 500)}")
        await stored.remove(self._redis, base.name, citable(document))

    async def search(self, name: str, query: str, meter: Meter) -> list[Passage]:
        """Best first."""
        index = await self._index(await self._base(name))
        count = entry_for(self._project, name).passages
        return await asyncio.to_thread(index.search, well_formed(query[:LONGEST_QUERY]), count)

    async def close(self) -> None:
        self._indexes.clear()

    async def _base(self, name: str) -> stored.Base:
        if base := await stored.base(self._redis, name):
            return base
        raise Mistake(
            f"The knowledge base '{name}' has no documents. Add some with "
            f"'greenroom knowledge add {name} FILE', or attach them to "
            f"'@Greenroom knowledge add {name}'."
        )

    async def _index(self, base: stored.Base) -> "Bm25":
        from bot.knowledge.bm25 import Bm25

        name = fold(base.name)
        async with self._loading[name]:
            if name not in self._indexes or self._indexes[name][0] != base.revision:
                passages = await stored.passages(self._redis, base.name)
                self._indexes[name] = base.revision, await asyncio.to_thread(Bm25, passages)
            return self._indexes[name][1]
