"""The default type: a search by words and, with an `embedding_model`, by meaning too."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from redis.asyncio import Redis

from bot.cancellation import to_the_end
from bot.errors import UserError
from bot.knowledge import stored
from bot.knowledge.ranking import Scores, ranked
from bot.knowledge.word_index import WordIndex
from bot.llm.meter import Meter
from bot.meeting.values import Passage
from bot.project import Project
from bot.project.config.knowledge import KnowledgeEntry

if TYPE_CHECKING:
    from bot.knowledge.vector_index import VectorIndex
    from bot.llm.client import Models

Warn = Callable[[str], Awaitable[None]]


class PassageIndex:
    """One base in this process's memory. After a change, it reads only the changed documents."""

    def __init__(self, project: Project, redis: Redis, models: "Models") -> None:
        self._project, self._redis, self._models = project, redis, models
        self._lock = asyncio.Lock()
        self._words, self._revision = WordIndex(), ""
        self._digests: dict[str, str] = {}
        self._passages: dict[str, list[Passage]] = {}
        self._vectors: VectorIndex | None = None
        self._vectors_revision = ""

    async def search(
        self, base: stored.Base, entry: KnowledgeEntry, query: str, *, meter: Meter, warn: Warn
    ) -> list[Passage]:
        """The best passages, best first. If meaning can't be used, it warns and goes by words."""
        async with self._lock:
            if self._revision != base.revision:
                await to_the_end(self._update_words(base))
        by_meaning: Scores = {}
        if entry.embedding_model and query.strip():
            try:
                by_meaning = await self._by_meaning(base, entry, query, meter=meter, warn=warn)
            except UserError as why:
                cause = self._project.secrets.hide_in_error(str(why))
                await warn(f"The knowledge base '{base.name}' is searched by words alone. {cause}")
        return await asyncio.to_thread(ranked, query, self._words, by_meaning, entry.passages)

    async def _update_words(self, base: stored.Base) -> None:
        digests = {
            each.name: each.digest for each in await stored.documents(self._redis, base.name)
        }
        names = [name for name, digest in digests.items() if self._digests.get(name) != digest]
        changed: dict[str, list[Passage]] = {name: [] for name in self._digests.keys() - digests}
        changed |= await stored.passages_of(self._redis, base.name, names)
        if changed:
            await asyncio.to_thread(self._words.update, changed)
        self._passages = {name: each for name, each in (self._passages | changed).items() if each}
        self._digests, self._revision = digests, base.revision

    async def _by_meaning(
        self, base: stored.Base, entry: KnowledgeEntry, query: str, *, meter: Meter, warn: Warn
    ) -> Scores:
        embedder = await self._models.embedder(self._project.endpoints.embedding(entry))
        async with self._lock:
            index = await self._updated_vectors(base.name, embedder.endpoint.model)
        if index.missing:
            await warn(
                f"Some documents of '{base.name}' are searched by words alone. "
                f"Run 'greenroom knowledge index {base.name}'."
            )
        return await index.nearest(query, embedder, meter=meter, secrets=self._project.secrets)

    async def _updated_vectors(self, base: str, model: str) -> "VectorIndex":
        from bot.knowledge.vector_index import VectorIndex

        if not self._vectors or self._vectors.model != model:
            self._vectors, self._vectors_revision = VectorIndex(self._redis, base, model), ""
        if self._vectors_revision != self._revision:
            documents = (self._passages[name] for name in sorted(self._passages))
            await to_the_end(self._vectors.update([each for one in documents for each in one]))
            self._vectors_revision = self._revision
        return self._vectors
