"""The knowledge bases of a project: adding to them, listing, removing and searching."""

import asyncio
import hashlib
from collections import defaultdict
from typing import TYPE_CHECKING, Literal, Protocol

from redis.asyncio import Redis

from bot.documents import text_of
from bot.errors import UserError
from bot.knowledge import snapshots, stored
from bot.knowledge.graph_process import Progress
from bot.knowledge.passages import citable, split
from bot.llm.meter import Meter
from bot.meeting.values import Passage
from bot.project import Project
from bot.project.config.knowledge import KnowledgeEntry
from bot.text import clip, named, normalize, shorten, suggest, well_formed

if TYPE_CHECKING:
    from bot.knowledge.graph import GraphIndex
    from bot.llm.client import Models

MOST_BYTES = 20_000_000  # of one file
LONGEST_QUERY = 8000
LONGEST_NAME = 70

Change = Literal["added", "updated", "unchanged"]


class Index(Protocol):
    """A search index over the passages that a base had when the index was opened."""

    async def search(self, query: str, count: int, meter: Meter) -> list[Passage]:
        """Return up to `count` passages, best first."""

    async def close(self) -> None:
        """Release any process and files that the index uses."""


def entry_for(project: Project, name: str) -> KnowledgeEntry:
    """Return a base's settings from the config, or the defaults if it is not declared there."""
    declared = project.config.knowledge_bases
    return declared[known] if (known := named(name, declared)) else KnowledgeEntry()


async def names(project: Project, redis: Redis) -> list[str]:
    """List the bases that are declared or have documents, sorted by name."""
    held = [base.name for base in await stored.bases(redis)]
    known = {normalize(name): name for name in (*held, *project.config.knowledge_bases)}
    return [known[each] for each in sorted(known)]


def check_name(name: str) -> str:
    """Return a base's name with its spaces tidied, or raise `UserError` if it is not valid."""
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UserError(f"Give the base a name of 1 to {LONGEST_NAME} printable characters.")
    return name


def check_size(name: str, size: int) -> None:
    """Raise `UserError` if a file is too large to add."""
    if size > MOST_BYTES:
        raise UserError(f"Can't read '{name}': it is over {MOST_BYTES // 10**6} MB. Split it up.")


class Bases:
    """Changes and searches the bases. It caches each index until any process changes its base."""

    def __init__(self, project: Project, redis: Redis, models: "Models") -> None:
        self._project = project
        self._redis = redis
        self._models = models
        self._indexes: dict[str, tuple[object, Index]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def require(self, name: str) -> stored.Base:
        """Return the stored base, or raise `UserError` if it has no documents."""
        if base := await stored.base(self._redis, name):
            return base
        name = shorten(name, LONGEST_NAME)
        raise UserError(
            f"The knowledge base '{name}' has no documents. Add some with "
            f"'greenroom knowledge add {name} FILE', or attach them to "
            f"'@Greenroom knowledge add {name}'."
        )

    async def documents(self, name: str) -> list[stored.Document]:
        """List a base's documents, sorted by name."""
        return await stored.documents(self._redis, name)

    async def add(self, name: str, document: str, content: bytes) -> Change:
        """Add a document, replacing any of the same name. Call `index` after the last one."""
        name = check_name(name)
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
            raise UserError(f"Can't read '{document}': it has no text.")
        text = stored.Text(document=document, passages=tuple(passages))
        await stored.put(self._redis, base.name if base else name, digest, text)
        return "updated" if before else "added"

    async def index(self, name: str, meter: Meter, progress: Progress = lambda *_: None) -> bool:
        """Bring a base's graph up to date. Return False if there was nothing to do."""
        base, entry = await self.require(name), entry_for(self._project, name)
        if not entry.is_graph:
            return False
        return await self._graph(base, entry).update(meter, progress)

    async def unindexed(self, name: str) -> set[str]:
        """Name the documents that a search would miss, fully or partly, until `index` has run."""
        entry = entry_for(self._project, name)
        if not entry.is_graph:
            return set()
        header = await snapshots.header(self._redis, name)
        held = header.passages if header and header.type == entry.type else frozenset()
        passages = await stored.passages(self._redis, name)
        return {each.document for each in passages if snapshots.id_of(each) not in held}

    async def remove(self, name: str, document: str) -> None:
        """Remove a document, or raise `UserError` if the base has none of that name."""
        base = await self.require(name)
        if not await stored.document(self._redis, name, citable(document)):
            fix = suggest(document, [each.name for each in await self.documents(name)])
            raise UserError(f"'{base.name}' has no document '{document}'. {clip(fix, 500)}")
        await stored.remove(self._redis, base.name, citable(document))

    async def search(self, name: str, query: str, meter: Meter) -> list[Passage]:
        """Return the passages that match the query, best first."""
        async with self._locks[normalize(name)]:
            base, entry = await self.require(name), entry_for(self._project, name)
            index = await self._opened(base, entry)
            return await index.search(well_formed(query[:LONGEST_QUERY]), entry.passages, meter)

    async def close(self) -> None:
        """Close every cached index."""
        while self._indexes:
            await self._indexes.popitem()[1][1].close()

    async def _opened(self, base: stored.Base, entry: KnowledgeEntry) -> Index:
        name, stamp = normalize(base.name), (base.revision, entry)
        if name in self._indexes and self._indexes[name][0] != stamp:
            await self._indexes.pop(name)[1].close()
        if name not in self._indexes:
            index = self._graph(base, entry) if entry.is_graph else await self._bm25(base)
            self._indexes[name] = stamp, index
        return self._indexes[name][1]

    async def _bm25(self, base: stored.Base) -> Index:
        from bot.knowledge.bm25 import Bm25

        return await asyncio.to_thread(Bm25, await stored.passages(self._redis, base.name))

    def _graph(self, base: stored.Base, entry: KnowledgeEntry) -> "GraphIndex":
        from bot.knowledge.graph import GraphIndex

        return GraphIndex(self._project, self._redis, self._models, base.name, entry)
