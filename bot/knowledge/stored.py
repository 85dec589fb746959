"""Stores the bases and their documents in Redis."""

import asyncio
import secrets
from typing import Annotated, Any

from pydantic import AfterValidator
from redis.asyncio import Redis

from bot.base_models import Frozen
from bot.errors import UserError
from bot.meeting.values import Passage
from bot.storage import keys
from bot.text import normalize

FORMAT = 1

BASES = keys.knowledge("bases")  # hash: a base's name -> its `Base`

# Each base has these keys:
DOCUMENTS = "documents"  # hash: a document's name -> its `Document`
TEXTS = "texts"  # hash: a document's name -> its `Text`
GRAPH = "graph"  # list: a `Header`, then the `Piece`s of a zip of the library's files
REPLIES = "replies"  # hash: the digest of a request to a model -> its `CachedReply`
VECTORS = "vectors"  # hash: the digest of a model and a passage -> 16-bit floats, in Base64
PARTS = (DOCUMENTS, TEXTS, GRAPH, REPLIES, VECTORS)
# While it is indexed it has "indexing", a lock, and a "draft-…" of the graph. Both expire.

# KEYS: the bases, then the base's own. ARGV: the base, what it becomes, the document.
REMOVE = """
redis.call('HDEL', KEYS[2], ARGV[3])
redis.call('HDEL', KEYS[3], ARGV[3])
if redis.call('EXISTS', KEYS[2]) == 1 then return redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('UNLINK', unpack(KEYS, 2))
"""
# KEYS: the bases, the base's vectors. ARGV: the base, what it becomes, then ids and vectors.
PUT_VECTORS = """
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then return end
redis.call('HSET', KEYS[2], unpack(ARGV, 3))
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
"""
BATCH = 50  # documents that one command reads, so that Redis stays responsive


def _readable(version: int) -> int:
    if version > FORMAT:
        raise UserError(
            f"A newer Greenroom stored this knowledge base, in format {version}; this one reads "
            f"up to {FORMAT}. Upgrade Greenroom."
        )
    return version


class Stored(Frozen):
    """A value in Redis, with a format version that is checked when it is read."""

    v: Annotated[int, AfterValidator(_readable)] = FORMAT


class Base(Stored):
    """A knowledge base that has at least one document."""

    name: str
    revision: str  # new with each change, which is how processes notice one


class Document(Stored):
    """What is known about a document, without its text."""

    name: str
    digest: str  # of the file, and of how it was cut
    passages: int


class Text(Stored):
    """A document's text, cut into passages."""

    document: str
    passages: tuple[str, ...]


def key(part: str, base: str) -> str:
    """Return the Redis key of one part of a base."""
    return keys.knowledge(f"{part}:{normalize(base)}")


async def bases(redis: Redis) -> list[Base]:
    """List all bases that have documents."""
    stored: Any = await redis.hvals(BASES)
    return [Base.model_validate_json(each) for each in stored]


async def base(redis: Redis, name: str) -> Base | None:
    """Find a base by its name, or return None."""
    stored: Any = await redis.hget(BASES, normalize(name))
    return Base.model_validate_json(stored) if stored else None


async def documents(redis: Redis, base: str) -> list[Document]:
    """List a base's documents, sorted by name."""
    stored: Any = await redis.hgetall(key(DOCUMENTS, base))
    return [Document.model_validate_json(stored[name]) for name in sorted(stored)]


async def document(redis: Redis, base: str, name: str) -> Document | None:
    """Find a document by its name, or return None."""
    stored: Any = await redis.hget(key(DOCUMENTS, base), normalize(name))
    return Document.model_validate_json(stored) if stored else None


async def passages(redis: Redis, base: str) -> list[Passage]:
    """Read all of a base's passages, in a fixed order."""
    names: Any = await redis.hkeys(key(TEXTS, base))
    found = await passages_of(redis, base, sorted(names))
    return [passage for document in found.values() for passage in document]


async def passages_of(redis: Redis, base: str, names: list[str]) -> dict[str, list[Passage]]:
    """Read the passages of these documents, by the name that each is stored under."""
    stored: list[Any] = []
    for start in range(0, len(names), BATCH):
        stored += await redis.hmget(key(TEXTS, base), [*map(normalize, names[start:][:BATCH])])

    def parsed() -> dict[str, list[Passage]]:
        texts = (Text.model_validate_json(each) for each in stored if each)
        return {
            text.document: [
                Passage(base, text.document, *each) for each in enumerate(text.passages, 1)
            ]
            for text in texts
        }

    return await asyncio.to_thread(parsed)


async def put(redis: Redis, base: str, digest: str, text: Text) -> None:
    """Store a document, and give its base a new revision."""
    entry = Document(name=text.document, digest=digest, passages=len(text.passages))
    async with redis.pipeline() as pipe:
        pipe.hset(key(TEXTS, base), normalize(entry.name), text.model_dump_json())
        pipe.hset(key(DOCUMENTS, base), normalize(entry.name), entry.model_dump_json())
        pipe.hset(BASES, normalize(base), revised(base))
        await pipe.execute()


async def put_vectors(redis: Redis, base: str, vectors: dict[str, bytes]) -> None:
    """Store vectors and give their base a new revision, unless it has been deleted."""
    pairs = [each for pair in vectors.items() for each in pair]
    arguments = [normalize(base), revised(base), *pairs]
    await redis.register_script(PUT_VECTORS)([BASES, key(VECTORS, base)], arguments)


async def remove(redis: Redis, base: str, name: str) -> None:
    """Delete a document. If it was the last one, delete the whole base."""
    names = [BASES, *(key(part, base) for part in PARTS)]
    await redis.register_script(REMOVE)(names, [normalize(base), revised(base), normalize(name)])


def revised(base: str) -> str:
    """Return a base's JSON with a new revision."""
    return Base(name=base, revision=secrets.token_hex(8)).model_dump_json()
