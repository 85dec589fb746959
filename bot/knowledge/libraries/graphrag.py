"""Microsoft's GraphRAG, over Parquet and LanceDB files. Each passage is one of its documents."""

import shutil
from functools import cached_property
from typing import Any

import pandas as pd
from graphrag.api import build_index
from graphrag.callbacks.noop_workflow_callbacks import NoopWorkflowCallbacks
from graphrag.config.embeddings import entity_description_embedding, text_unit_text_embedding
from graphrag.config.models.graph_rag_config import GraphRagConfig
from graphrag.query import indexer_adapters as tables
from graphrag.query.factory import get_local_search_engine
from graphrag.utils.api import get_embedding_store
from graphrag_llm.completion import LLMCompletion, register_completion
from graphrag_llm.embedding import LLMEmbedding, register_embedding
from graphrag_llm.tokenizer import Tokenizer, register_tokenizer
from graphrag_llm.utils import create_completion_response, create_embedding_response

from .ipc import ParentProcess
from .shared import Characters, by_turns

WHOLE = 100_000  # a passage is never cut again
# Reports on communities are left out: they are costly, and could not be cited as passages.
WORKFLOWS = [
    "load_input_documents",
    "create_base_text_units",
    "create_final_documents",
    "extract_graph",
    "finalize_graph",
    "create_communities",
    "create_final_text_units",
    "generate_text_embeddings",
]


class CharacterTokenizer(Characters, Tokenizer):
    """`Characters`, in the form that GraphRAG can register."""

    def __init__(self, **_: Any) -> None:
        pass


class Client:
    """The properties that GraphRAG needs on both the chat client and the embedding client."""

    def __init__(self, parent: ParentProcess, made_with: dict[str, Any]) -> None:
        self._parent = parent
        self._made_with = made_with

    @property
    def metrics_store(self) -> Any:
        return self._made_with["metrics_store"]

    @property
    def tokenizer(self) -> Any:
        return self._made_with["tokenizer"]


class GraphRagModel(Client, LLMCompletion):
    """Sends GraphRAG's chat calls to Greenroom."""

    def completion(self, /, messages: Any, **_: Any) -> Any:
        answer = self._parent.ask("complete", messages=_listed(messages), schema=None)
        return create_completion_response(answer.result())

    async def completion_async(self, /, messages: Any, **_: Any) -> Any:
        return create_completion_response(await self._parent.complete(_listed(messages)))


class GraphRagEmbedder(Client, LLMEmbedding):
    """Sends GraphRAG's embedding calls to Greenroom."""

    def embedding(self, /, **asked: Any) -> Any:
        return _response(self._parent.ask("embed", texts=asked["input"]).result())

    async def embedding_async(self, /, **asked: Any) -> Any:
        return _response(await self._parent.embed(asked["input"]))


class Reporter(NoopWorkflowCallbacks):
    """Sends GraphRAG's progress to Greenroom."""

    def __init__(self, parent: ParentProcess) -> None:
        self._parent = parent

    def progress(self, progress: Any) -> None:
        self._parent.say(progress=[progress.completed_items or 0, progress.total_items or 1])


async def open_graph(parent: ParentProcess, dimensions: int) -> "GraphRagGraph":
    """Configure GraphRAG to use Greenroom's models and the current folder."""
    register_completion("greenroom", lambda **made_with: GraphRagModel(parent, made_with))
    register_embedding("greenroom", lambda **made_with: GraphRagEmbedder(parent, made_with))
    for kind in ("litellm", "tiktoken"):
        register_tokenizer(kind, CharacterTokenizer)
    model = {"type": "greenroom", "model_provider": "greenroom", "model": "any", "metrics": None}
    config = GraphRagConfig(
        completion_models={"default_completion_model": model},
        embedding_models={"default_embedding_model": model},
        workflows=WORKFLOWS,
        chunking={"size": WHOLE, "overlap": 0},
        embed_text={"names": [entity_description_embedding, text_unit_text_embedding]},
        vector_store={"type": "lancedb", "db_uri": "output/lancedb", "vector_size": dimensions},
        cache={"type": "none"},
        reporting={"base_dir": "../logs"},
    )
    return GraphRagGraph(parent, config)


class GraphRagGraph:
    """The `Graph` protocol for GraphRAG."""

    def __init__(self, parent: ParentProcess, config: Any) -> None:
        self._parent = parent
        self._config = config

    async def update(self, texts: dict[str, str], held: list[str]) -> None:
        """Rebuild from cached replies and new ones, since GraphRAG can't remove a document."""
        shutil.rmtree("output", ignore_errors=True)
        rows = [
            {"id": id_, "human_readable_id": number, "title": id_, "text": text}
            for number, (id_, text) in enumerate(texts.items())
        ]
        documents = pd.DataFrame(rows).assign(creation_date="", raw_data=None)
        callbacks = [Reporter(self._parent)]
        for step in await build_index(self._config, callbacks=callbacks, input_documents=documents):
            if step.error:
                raise step.error

    async def search(self, query: str, count: int) -> list[str]:
        """Find the nearest passages, and those that the local search reaches through entities."""
        engine, units = self._engine, self._units
        context = engine.context_builder.build_context(
            query, **{**engine.context_builder_params, "max_context_tokens": 10 * WHOLE}
        )
        by_text = dict(zip(units["text"], units["document_id"], strict=True))
        reached = context.context_records.get("sources", {}).get("text", [])
        store = get_embedding_store(self._config.vector_store, text_unit_text_embedding)
        [vector] = await self._parent.embed([query])
        by_unit = dict(zip(units["id"], units["document_id"], strict=True))
        nearest = store.similarity_search_by_vector(vector, count)
        return by_turns([by_unit[n.document.id] for n in nearest], [by_text[t] for t in reached])

    @cached_property
    def _units(self) -> Any:
        return _table("text_units")

    @cached_property
    def _engine(self) -> Any:
        return get_local_search_engine(
            self._config,
            reports=[],
            text_units=tables.read_indexer_text_units(self._units),
            entities=tables.read_indexer_entities(_table("entities"), _table("communities"), None),
            relationships=tables.read_indexer_relationships(_table("relationships")),
            covariates={},
            response_type="",
            description_embedding_store=get_embedding_store(
                self._config.vector_store, entity_description_embedding
            ),
        )


def _table(name: str) -> Any:
    return pd.read_parquet(f"output/{name}.parquet")


def _listed(messages: Any) -> list[Any]:
    return [{"role": "user", "content": messages}] if isinstance(messages, str) else list(messages)


def _response(vectors: list[list[float]]) -> Any:
    response = create_embedding_response([], len(vectors))
    for item, vector in zip(response.data, vectors, strict=True):
        item.embedding = vector
    return response
