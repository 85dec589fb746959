"""Makes each passage's vector once, and keeps it in Redis."""

import asyncio
import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from redis.asyncio import Redis

from bot.knowledge import stored
from bot.knowledge.graph_process import Progress
from bot.knowledge.metered_calls import MeteredCalls
from bot.llm.embeddings import Embedder
from bot.meeting.values import Passage

Vector = NDArray[np.float32]

TEXTS_A_CALL = 32  # the most that Hugging Face's server takes by default
FIELDS_A_COMMAND = 500
STORED_AS = "<f2"


def id_of(model: str, passage: Passage) -> str:
    """Names a vector. A passage that an edit only moves or renumbers keeps its vector."""
    return hashlib.sha256(f"{model}\n{passage.content}".encode()).hexdigest()[:32]


def unit(vector: Sequence[float]) -> Vector:
    """A vector scaled to length 1, so that a dot product is the cosine."""
    array = np.array(vector, np.float32)
    return array / np.float32(np.linalg.norm(array) or 1)


async def held(redis: Redis, base: str) -> set[str]:
    """The ids of a base's vectors."""
    ids: Any = await redis.hkeys(stored.key(stored.VECTORS, base))
    return set(ids)


async def load(redis: Redis, base: str, ids: Iterable[str]) -> dict[str, Vector]:
    """Those of these vectors that are stored."""
    found = {}
    for batch in _batches(list(ids), FIELDS_A_COMMAND):
        values: Any = await redis.hmget(stored.key(stored.VECTORS, base), batch)
        for id_, value in zip(batch, values, strict=True):
            if value:
                found[id_] = np.frombuffer(base64.b64decode(value), STORED_AS).astype(np.float32)
    return found


async def update(
    redis: Redis, base: str, embedder: Embedder, *, calls: MeteredCalls, progress: Progress
) -> bool:
    """Makes the vectors that a base lacks. Returns False if there were none."""
    texts = await _wanted(redis, base, embedder.endpoint.model)
    missing = sorted(texts.keys() - await held(redis, base))
    for number, batch in enumerate(_batches(missing, TEXTS_A_CALL)):
        progress(number * TEXTS_A_CALL, len(missing))
        made = await calls.embed(embedder, [texts[id_] for id_ in batch])
        packed = (base64.b64encode(unit(each).astype(STORED_AS).tobytes()) for each in made)
        await stored.put_vectors(redis, base, dict(zip(batch, packed, strict=True)))
    await drop_unused(redis, base, embedder.endpoint.model)
    return bool(missing)


async def drop_unused(redis: Redis, base: str, model: str) -> None:
    """Deletes the vectors of other models, and of passages that are gone."""
    before = await held(redis, base)  # first, or a new document's would look unused
    unused = before - (await _wanted(redis, base, model)).keys()
    for batch in _batches(list(unused), FIELDS_A_COMMAND):
        await redis.hdel(stored.key(stored.VECTORS, base), *batch)


async def _wanted(redis: Redis, base: str, model: str) -> dict[str, str]:
    passages = await stored.passages(redis, base)
    ids = await asyncio.to_thread(lambda: list(map(partial(id_of, model), passages)))
    return {id_: passage.content for id_, passage in zip(ids, passages, strict=True)}


def _batches(ids: list[str], size: int) -> Iterator[list[str]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))
