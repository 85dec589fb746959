"""A graph library's files, kept in Redis so that no process pays for a graph again."""

import asyncio
import base64
import hashlib
import secrets
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from redis.asyncio import Redis

from bot.knowledge import stored
from bot.meeting.values import Passage
from bot.text import normalize

PIECE_BYTES = 1_000_000
DRAFT_SECONDS = 3600

# KEYS: the bases, the draft, the graph, the replies. ARGV: the base, and what it becomes.
PUBLISH = """
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then
  return redis.call('UNLINK', KEYS[2], KEYS[4])
end
redis.call('RENAME', KEYS[2], KEYS[3])
redis.call('PERSIST', KEYS[3])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
"""


class Header(stored.Stored):
    """Says how a saved graph was built, and from which passages."""

    type: str
    embedding_model: str
    dimensions: int
    passages: frozenset[str]  # their ids


class Piece(stored.Stored):
    """One part of the zip archive of a graph's files."""

    data: str  # in base64


def id_of(passage: Passage) -> str:
    """Hash a passage's text alone, so that edits elsewhere in its document don't change the id."""
    return hashlib.sha256(passage.text.encode()).hexdigest()[:24]


async def header(redis: Redis, base: str) -> Header | None:
    """Read the header of a base's graph, or return None if it has no graph."""
    first: Any = await redis.lindex(stored.key(stored.GRAPH, base), 0)
    return Header.model_validate_json(first) if first else None


async def load(redis: Redis, base: str, folder: Path) -> Header | None:
    """Unpack a base's graph into a folder. It is read in one command, as it may be replaced."""
    parts: Any = await redis.lrange(stored.key(stored.GRAPH, base), 0, -1)

    def unpack() -> Header:
        with tempfile.TemporaryFile() as file:
            file.writelines(base64.b64decode(Piece.model_validate_json(p).data) for p in parts[1:])
            zipfile.ZipFile(file).extractall(folder)
        return Header.model_validate_json(parts[0])

    return await asyncio.to_thread(unpack) if parts else None


async def save(redis: Redis, base: str, header: Header, folder: Path) -> None:
    """Store a folder as the base's graph. The old graph is used until the new one is complete."""
    archive = await asyncio.to_thread(shutil.make_archive, str(folder), "zip", folder)
    draft = stored.key(f"draft-{secrets.token_hex(8)}", base)
    async with redis.pipeline() as pipe:
        pipe.rpush(draft, header.model_dump_json())
        pipe.expire(draft, DRAFT_SECONDS)
        await pipe.execute()
    with await asyncio.to_thread(Path(archive).open, "rb") as file:
        while data := await asyncio.to_thread(file.read, PIECE_BYTES):
            await redis.rpushx(draft, Piece(data=base64.b64encode(data).decode()).model_dump_json())
    names = [stored.BASES, draft, stored.key(stored.GRAPH, base), stored.key(stored.REPLIES, base)]
    await redis.register_script(PUBLISH)(names, [normalize(base), stored.revised(base)])
