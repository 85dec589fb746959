"""The types `lightrag`, `graphiti` and `graphrag`: a graph that models build from the passages."""

from redis.asyncio import Redis

from bot.errors import UserError
from bot.knowledge import snapshots, stored
from bot.knowledge.graph_process import GraphProcess, Progress, python_for
from bot.knowledge.model_calls import GraphCalls
from bot.knowledge.reply_cache import ReplyCache
from bot.knowledge.snapshots import Header, id_of
from bot.llm.client import Models
from bot.llm.embeddings import LONGEST_QUERY
from bot.llm.meter import Meter
from bot.meeting.values import Passage
from bot.project import Project
from bot.project.config.knowledge import KnowledgeEntry
from bot.storage.lease import stop_if_lost


class GraphIndex:
    """Builds and searches one base's graph, using a library in a child process."""

    def __init__(
        self, project: Project, redis: Redis, models: Models, base: str, entry: KnowledgeEntry
    ) -> None:
        self._python = python_for(project, entry)
        self._project = project
        self._redis = redis
        self._models = models
        self._base = base
        self._entry = entry
        self._library: GraphProcess | None = None
        self._header: Header | None = None
        self._passages: dict[str, Passage] = {}

    async def search(self, query: str, count: int, meter: Meter) -> list[Passage]:
        """Search the saved graph. This never builds it, so a meeting pays only for its query."""
        if not query.strip():
            return []
        calls = await self._calls(meter, None)
        try:
            library, header = await self._opened(calls)
            # The graph may still hold passages that have since been removed.
            gone = len(header.passages - self._passages.keys())
            wanted = count + min(gone, 50)
            found = await library.do("search", calls, query=query[:LONGEST_QUERY], count=wanted)
        except BaseException:
            await self.close()
            raise
        ids = [id_ for id_ in dict.fromkeys(found) if id_ in self._passages]
        return [self._passages[id_] for id_ in ids[:count]]

    async def update(self, meter: Meter, progress: Progress) -> bool:
        """Build the graph, or return False if it is up to date. Hold the base's lease for this."""
        replies = ReplyCache(self._redis, self._base)
        try:
            changed = await self._build(await self._calls(meter, replies), progress)
        finally:
            await self.close()
        if changed:
            await replies.drop_unused()
        return changed

    async def close(self) -> None:
        library, self._library = self._library, None
        if library:
            await library.close()

    @property
    def _embedding_model(self) -> str:
        return self._project.endpoints.embedding(self._entry).model

    def _if_compatible(self, header: Header | None) -> Header | None:
        """Return the header only if its graph has this base's library and embedding model."""
        wanted = self._entry.type, self._embedding_model
        return header if header and (header.type, header.embedding_model) == wanted else None

    async def _build(self, calls: GraphCalls, progress: Progress) -> bool:
        redis, base = self._redis, self._base
        texts = {id_of(each): each.text for each in await stored.passages(redis, base)}
        before = self._if_compatible(await snapshots.header(redis, base))
        if not texts or (before and before.passages == texts.keys()):
            return False
        self._library = library = GraphProcess(self._python, self._entry)
        before = before and await snapshots.load(redis, base, library.folder)
        await library.start()
        await library.do("ready", calls)  # a missing library is found before anything is paid
        header = Header(
            type=self._entry.type,
            embedding_model=self._embedding_model,
            dimensions=before.dimensions if before else len((await calls.embed(["size"]))[0]),
            passages=frozenset(texts),
        )
        await library.do("open", calls, dimensions=header.dimensions)
        held = sorted(before.passages) if before else []
        await library.do("update", calls, progress, texts=texts, held=held)
        await library.stop()
        await stop_if_lost()
        await snapshots.save(redis, base, header, library.folder)
        return True

    async def _opened(self, calls: GraphCalls) -> tuple[GraphProcess, Header]:
        if self._library and (header := self._if_compatible(self._header)):
            return self._library, header
        await self.close()
        self._library = library = GraphProcess(self._python, self._entry)
        self._header = await snapshots.load(self._redis, self._base, library.folder)
        if not (header := self._if_compatible(self._header)):
            raise UserError(
                f"The knowledge base '{self._base}' has no {self._entry.type} graph for the model "
                f"'{self._embedding_model}' yet. Run 'greenroom knowledge index {self._base}'."
            )
        passages = await stored.passages(self._redis, self._base)
        self._passages = {id_of(each): each for each in reversed(passages)}
        await library.start()
        await library.do("open", calls, dimensions=header.dimensions)
        return library, header

    async def _calls(self, meter: Meter, replies: ReplyCache | None) -> GraphCalls:
        project, models = self._project, self._models
        chat = project.endpoints.named(self._entry.model)
        embedder = await models.embedder(project.endpoints.embedding(self._entry))
        return GraphCalls(
            models, chat, embedder, meter=meter, secrets=project.secrets, replies=replies
        )
