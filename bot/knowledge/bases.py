"""The knowledge bases of a project: adding to them, listing, removing and searching."""

import asyncio
import hashlib
from collections import defaultdict
from typing import TYPE_CHECKING, Literal

from redis.asyncio import Redis

from bot.documents.formats import format_of
from bot.documents.outline import Section
from bot.documents.reading import sections_of
from bot.errors import UserError
from bot.knowledge import snapshots, stored
from bot.knowledge.graph_process import Progress
from bot.knowledge.passages import citable, split
from bot.llm.meter import Meter
from bot.meeting.values import Passage
from bot.project import Project
from bot.project.config.knowledge import KnowledgeEntry
from bot.storage.lease import under_lease
from bot.text import clip, named, normalize, shorten, suggest, well_formed

if TYPE_CHECKING:
    from bot.knowledge.graph import GraphIndex
    from bot.knowledge.passage_index import PassageIndex, Warn
    from bot.llm.client import Models

MOST_BYTES = 20_000_000  # of one file
LONGEST_QUERY = 8000
LONGEST_NAME = 70
READERS = "/2"  # ends a digest; raise it when documents gain from being read again

Change = Literal["added", "updated", "unchanged"]


def entry_for(project: Project, name: str) -> KnowledgeEntry:
    """Return a base's settings from the config, or the defaults if it is not declared there."""
    declared = project.config.knowledge_bases
    return declared[known] if (known := named(name, declared)) else KnowledgeEntry()


async def names(project: Project, redis: Redis) -> list[str]:
    """List the bases that are declared or have documents, sorted by name."""
    held = [base.name for base in await stored.bases(redis)]
    known = {normalize(name): name for name in (*held, *project.config.knowledge_bases)}
    return [known[each] for each in sorted(known)]


def is_outdated(document: stored.Document) -> bool:
    """Whether an earlier release read the document less well than this one would."""
    return format_of(document.name) != "text" and not document.digest.endswith(READERS)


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
    """Changes and searches the bases. Each search first takes in what any process has changed."""

    def __init__(self, project: Project, redis: Redis, models: "Models") -> None:
        self._project = project
        self._redis = redis
        self._models = models
        self._indexes: dict[str, PassageIndex] = {}
        self._graphs: dict[str, tuple[object, GraphIndex]] = {}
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
        digest += "" if format_of(document) == "text" else READERS
        before = await stored.document(self._redis, name, document)
        if before and before.digest == digest:
            return "unchanged"
        sections, hide = await sections_of(document, content), self._project.secrets.hide
        hidden = (
            Section(hide(at), [*map(hide, above)], hide(text)) for at, above, text in sections
        )
        passages = await asyncio.to_thread(split, hidden, size)
        if not passages:
            raise UserError(f"Can't read '{document}': it has no text.")
        text = stored.Text(document=document, passages=tuple(passages))
        await stored.put(self._redis, base.name if base else name, digest, text)
        return "updated" if before else "added"

    async def index(self, name: str, meter: Meter, progress: Progress = lambda *_: None) -> bool:
        """Bring a base's vectors or graph up to date. Return False if there was nothing to do."""
        base, entry = await self.require(name), entry_for(self._project, name)
        if not entry.embedding_model:
            return False

        async def update() -> bool:
            if entry.is_graph:
                return await self._graph(base, entry).update(meter, progress)
            from bot.knowledge import vectors
            from bot.knowledge.metered_calls import MeteredCalls

            embedder = await self._models.embedder(self._project.endpoints.embedding(entry))
            calls = MeteredCalls(meter, self._project.secrets)
            return await vectors.update(
                self._redis, base.name, embedder, calls=calls, progress=progress
            )

        key, changed = stored.key("indexing", name), None
        seconds = self._project.settings.greenroom_lease_seconds
        while changed is None:  # the lease was lost, so another process may have finished it
            changed = await under_lease(self._redis, key, update, seconds=seconds, patience=None)
        return changed

    async def unindexed(self, name: str) -> set[str]:
        """Name the documents that lack vectors, or are not in the graph, until `index` has run."""
        entry = entry_for(self._project, name)
        if not entry.embedding_model:
            return set()
        passages = await stored.passages(self._redis, name)
        if entry.is_graph:
            header = await snapshots.header(self._redis, name)
            held = header.passages if header and header.type == entry.type else frozenset()
            return {each.document for each in passages if snapshots.id_of(each) not in held}
        from bot.knowledge import vectors

        model, made = (
            self._project.endpoints.embedding_name(entry),
            await vectors.held(self._redis, name),
        )
        return {each.document for each in passages if vectors.id_of(model, each) not in made}

    async def remove(self, name: str, document: str) -> None:
        """Remove a document, or raise `UserError` if the base has none of that name."""
        base = await self.require(name)
        if not await stored.document(self._redis, name, citable(document)):
            fix = suggest(document, [each.name for each in await self.documents(name)])
            raise UserError(f"'{base.name}' has no document '{document}'. {clip(fix, 500)}")
        await stored.remove(self._redis, base.name, citable(document))

    async def search(self, name: str, query: str, meter: Meter, warn: "Warn") -> list[Passage]:
        """Return the passages that match the query, best first."""
        base, entry = await self.require(name), entry_for(self._project, name)
        key, query = normalize(name), well_formed(query[:LONGEST_QUERY])
        if entry.is_graph:
            async with self._locks[key]:
                graph = await self._opened_graph(base, entry)
                return await graph.search(query, entry.passages, meter)
        if key not in self._indexes:
            from bot.knowledge.passage_index import PassageIndex

            self._indexes[key] = PassageIndex(self._project, self._redis, self._models)
        return await self._indexes[key].search(base, entry, query, meter=meter, warn=warn)

    async def close(self) -> None:
        """Stop the processes of the graphs that were searched."""
        while self._graphs:
            await self._graphs.popitem()[1][1].close()

    async def _opened_graph(self, base: stored.Base, entry: KnowledgeEntry) -> "GraphIndex":
        name, stamp = normalize(base.name), (base.revision, entry)
        if name in self._graphs and self._graphs[name][0] != stamp:
            await self._graphs.pop(name)[1].close()
        if name not in self._graphs:
            self._graphs[name] = stamp, self._graph(base, entry)
        return self._graphs[name][1]

    def _graph(self, base: stored.Base, entry: KnowledgeEntry) -> "GraphIndex":
        from bot.knowledge.graph import GraphIndex

        return GraphIndex(self._project, self._redis, self._models, base.name, entry)
