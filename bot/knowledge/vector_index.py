"""Ranks passages by meaning: how near their vectors are to the query's."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial

import numpy as np
from redis.asyncio import Redis

from bot.errors import UserError
from bot.knowledge import vectors
from bot.knowledge.ranking import CANDIDATES, Scores
from bot.llm.embeddings import LONGEST_QUERY, Embedder
from bot.llm.failures import ModelError
from bot.llm.meter import Meter, metered
from bot.llm.tokens import TokenCounter
from bot.meeting.values import Passage
from bot.redaction import Secrets

QUERY_SECONDS, RETRY_SECONDS = 10, 30


class VectorIndex:
    """One base's vectors for one model, in memory."""

    def __init__(self, redis: Redis, base: str, model: str) -> None:
        self.model = model
        self.missing = 0  # passages that have no vector yet
        self._redis, self._base = redis, base
        self._ids: dict[Passage, str] = {}
        self._vectors: dict[str, vectors.Vector] = {}
        self._current: tuple[list[Passage], vectors.Vector] = [], np.empty(0, np.float32)
        self._failure, self._retry_at = "", 0.0

    async def update(self, passages: Sequence[Passage]) -> None:
        """Takes the base's present passages, and loads only the vectors that are new."""
        known, id_of = self._ids, partial(vectors.id_of, self.model)
        ids = await asyncio.to_thread(lambda: {p: known.get(p) or id_of(p) for p in passages})
        new = await vectors.load(self._redis, self._base, {*ids.values()} - self._vectors.keys())
        await asyncio.to_thread(self._stack, ids, self._vectors | new)

    async def nearest(
        self, query: str, embedder: Embedder, *, meter: Meter, secrets: Secrets
    ) -> Scores:
        """The nearest passages and their cosines. Raises `UserError` if the model fails."""
        passages, matrix = self._current
        if not (passages and embedder.understands(query)):
            return {}
        vector = await self._embedded(query[:LONGEST_QUERY], embedder, meter, secrets)
        if len(vector) != matrix.shape[1]:
            raise UserError(
                f"The model '{self.model}' now gives vectors of another size. Remove the "
                "documents, and add them again."
            )

        def best() -> Scores:
            cosines = np.einsum("ij,j->i", matrix, vector)  # `@` would start a thread a core
            first = np.argsort(-cosines, kind="stable")[:CANDIDATES]
            return {passages[position]: float(cosines[position]) for position in first}

        return await asyncio.to_thread(best)

    def _stack(self, ids: dict[Passage, str], loaded: dict[str, vectors.Vector]) -> None:
        size = len(next(iter(loaded.values()), ()))
        rows = {p: id_ for p, id_ in ids.items() if id_ in loaded and len(loaded[id_]) == size}
        matrix = np.array([loaded[id_] for id_ in rows.values()], np.float32)
        self._ids, self._vectors = ids, dict(zip(rows.values(), matrix, strict=True))
        self._current, self.missing = (list(rows), matrix), len(ids) - len(rows)

    async def _embedded(
        self, query: str, embedder: Embedder, meter: Meter, secrets: Secrets
    ) -> vectors.Vector:
        """After a failure the model is left alone for a while, so that not every turn waits."""
        if time.monotonic() >= self._retry_at:
            attempt = partial(embedder.attempt, [query], seconds=QUERY_SECONDS)
            prompt = await asyncio.to_thread(TokenCounter().text, query)
            try:
                [vector] = await metered(
                    attempt, meter=meter, endpoint=embedder.endpoint, prompt=prompt, cap=0
                )
                return vectors.unit(vector)
            except ModelError as failure:
                self._failure = f"{failure.summary(secrets)} {failure.cure}"
                self._retry_at = time.monotonic() + RETRY_SECONDS
        raise UserError(self._failure)
