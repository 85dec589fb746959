"""Graphiti, over an embedded Kuzu database. Each passage is an episode, named by its id."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.kuzu_driver import KuzuDriver
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.graph_queries import get_fulltext_indices
from graphiti_core.llm_client.client import LLMClient
from graphiti_core.nodes import EpisodeType
from graphiti_core.search import search_config as config

from .ipc import ParentProcess
from .shared import by_turns, json_in

TRIES = 3
MOST_WORDS = 120
LEAST_SIMILARITY = 0.2  # its own 0.6 suits a short question, but not a meeting's last message


class GraphitiModel(LLMClient):
    """Sends Graphiti's chat calls to Greenroom, and retries replies that are not valid JSON."""

    def __init__(self, parent: ParentProcess) -> None:
        super().__init__(None)
        self._parent = parent

    async def _generate_response(
        self, messages: list[Any], response_model: Any = None, *_: Any, **__: Any
    ) -> Any:
        said = [{"role": message.role, "content": message.content} for message in messages]
        schema = response_model and response_model.model_json_schema()
        for _try in range(TRIES):
            with suppress(ValueError):
                reply = json_in(await self._parent.complete(said, schema))
                return response_model.model_validate(reply).model_dump() if schema else reply
        raise ValueError("the model does not answer with the JSON asked for. Choose a larger one.")


class GraphitiEmbedder(EmbedderClient):
    """Sends Graphiti's embedding calls to Greenroom."""

    def __init__(self, parent: ParentProcess) -> None:
        self._parent = parent

    async def create(self, input_data: str | list[str]) -> list[float]:
        texts = [input_data] if isinstance(input_data, str) else input_data
        return (await self._parent.embed(texts))[0]

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        return await self._parent.embed(input_data_list)


class NoReranker(CrossEncoderClient):
    """A placeholder that keeps Graphiti from creating an OpenAI client. We never rerank."""

    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise NotImplementedError


async def open_graph(parent: ParentProcess, dimensions: int) -> "GraphitiGraph":
    """Open or create the Kuzu database in the current folder."""
    graphiti = Graphiti(
        graph_driver=KuzuDriver("graph.kuzu"),
        llm_client=GraphitiModel(parent),
        embedder=GraphitiEmbedder(parent),
        cross_encoder=NoReranker(),
    )
    return GraphitiGraph(parent, graphiti)


class GraphitiGraph:
    """The `Graph` protocol for Graphiti."""

    def __init__(self, parent: ParentProcess, graphiti: Any) -> None:
        self._parent = parent
        self._graphiti = graphiti
        self._query = graphiti.driver.execute_query

    async def update(self, texts: dict[str, str], held: list[str]) -> None:
        if not held:  # its driver for Kuzu leaves these out
            for statement in get_fulltext_indices(self._graphiti.driver.provider):
                await self._query(statement)
        for uuid, id_ in (await self._episodes()).items():
            if id_ not in texts:
                await self._graphiti.remove_episode(uuid)
        # The time is in its prompts, and a run that is tried again should hit the reply cache.
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        had = set(held)
        new = [id_ for id_ in texts if id_ not in had]
        for done, id_ in enumerate(new):
            self._parent.say(progress=[done, len(new)])
            await self._graphiti.add_episode(
                id_, texts[id_], "a document", today, EpisodeType.text, previous_episode_uuids=[]
            )
        await self._query("CHECKPOINT")

    async def search(self, query: str, count: int) -> list[str]:
        """Find passages that state the nearest facts, and those that contain the query's words."""
        methods = [config.EdgeSearchMethod.bm25, config.EdgeSearchMethod.cosine_similarity]
        how = config.SearchConfig(
            edge_config=config.EdgeSearchConfig(
                search_methods=methods, sim_min_score=LEAST_SIMILARITY
            ),
            episode_config=config.EpisodeSearchConfig(
                search_methods=[config.EpisodeSearchMethod.bm25]
            ),
            limit=3 * count,  # a passage states several facts
        )
        # Kuzu reads ? and * as wildcards, and Graphiti skips the words of a longer query.
        words = list(dict.fromkeys(re.findall(r"\w+", query)))[:MOST_WORDS]
        [vector] = await self._parent.embed([query])
        found = await self._graphiti.search_(" ".join(words), how, query_vector=vector)
        ids = await self._episodes()
        stating = [ids[uuid] for edge in found.edges for uuid in edge.episodes if uuid in ids]
        return by_turns(list(dict.fromkeys(stating)), [episode.name for episode in found.episodes])

    async def _episodes(self) -> dict[str, str]:
        rows, _, _ = await self._query("MATCH (e:Episodic) RETURN e.uuid AS uuid, e.name AS name")
        return {row["uuid"]: row["name"] for row in rows}
