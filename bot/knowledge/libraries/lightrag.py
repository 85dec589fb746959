"""LightRAG, over its own JSON and GraphML files. Each passage is one of its documents."""

from typing import Any

import numpy as np
from lightrag import LightRAG, QueryParam
from lightrag.base import DocStatus
from lightrag.utils import EmbeddingFunc, Tokenizer

from .ipc import ParentProcess
from .shared import Characters

BATCH = 16
WHOLE = 100_000  # a passage is never cut again, or left out of a result for its length
TIMEOUT_SECONDS = 24 * 3600  # very long, as Greenroom has its own timeouts


async def open_graph(parent: ParentProcess, dimensions: int) -> "LightRagGraph":
    """Open or create LightRAG's files in the current folder."""

    async def complete(
        prompt: str, system_prompt: str | None = None, history_messages: Any = None, **_: Any
    ) -> str:
        system = [{"role": "system", "content": system_prompt}] if system_prompt else []
        asked = {"role": "user", "content": prompt}
        return await parent.complete([*system, *(history_messages or []), asked])

    async def embed(texts: list[str]) -> Any:
        return np.array(await parent.embed(texts))

    rag = LightRAG(
        working_dir=".",
        llm_model_func=complete,
        embedding_func=EmbeddingFunc(embedding_dim=dimensions, func=embed),
        tokenizer=Tokenizer("characters", Characters()),
        chunk_token_size=WHOLE,
        default_llm_timeout=TIMEOUT_SECONDS,
        default_embedding_timeout=TIMEOUT_SECONDS,
        addon_params={"language": "the language of the input text"},
    )
    await rag.initialize_storages()
    return LightRagGraph(parent, rag)


class LightRagGraph:
    """The `Graph` protocol for LightRAG."""

    def __init__(self, parent: ParentProcess, rag: Any) -> None:
        self._parent = parent
        self._rag = rag

    async def update(self, texts: dict[str, str], held: list[str]) -> None:
        rag, new = self._rag, sorted(texts.keys() - held)
        for id_ in sorted(held - texts.keys()):
            deleted = await rag.adelete_by_doc_id(id_, delete_llm_cache=True)
            if deleted.status not in ("success", "not_found"):
                raise RuntimeError(deleted.message)
        for start in range(0, len(new), BATCH):
            self._parent.say(progress=[start, len(new)])
            ids = new[start : start + BATCH]
            await rag.ainsert([texts[id_] for id_ in ids], ids=ids, file_paths=ids)
            # It notes a document's failure, and raises nothing.
            for document in (await rag.aget_docs_by_ids(ids)).values():
                if document["status"] != DocStatus.PROCESSED:
                    raise RuntimeError(document.get("error_msg"))
        await rag.finalize_storages()

    async def search(self, query: str, count: int) -> list[str]:
        how = QueryParam("mix", chunk_top_k=count, max_total_tokens=10 * WHOLE, enable_rerank=False)
        found = await self._rag.aquery_data(query, how)
        return [chunk["file_path"] for chunk in found["data"].get("chunks", [])]
