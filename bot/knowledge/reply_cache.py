"""What models answered while a graph was built, so that no retry or rebuild pays for it again."""

import hashlib
import json
from typing import Any

from redis.asyncio import Redis

from bot.knowledge import stored


class CachedReply(stored.Stored):
    """A stored chat reply or embedding vector."""

    value: str | list[float]


class ReplyCache:
    """Caches a base's model replies, and tracks which of them one indexing run uses."""

    def __init__(self, redis: Redis, base: str) -> None:
        self._redis = redis
        self._key = stored.key(stored.REPLIES, base)
        self._used: set[str] = set()

    async def recall(self, request: object, twice: bool = True) -> Any:
        """Return the cached reply, or None. Without `twice`, a repeated request also gets None."""
        digest = _digest(request)
        if digest in self._used and not twice:
            return None
        self._used.add(digest)
        kept: Any = await self._redis.hget(self._key, digest)
        return CachedReply.model_validate_json(kept).value if kept else None

    async def keep(self, request: object, value: str | list[float]) -> None:
        """Store the reply to a request."""
        reply = CachedReply(value=value)
        await self._redis.hset(self._key, _digest(request), reply.model_dump_json())

    async def drop_unused(self) -> None:
        """Delete the replies that this run did not ask for."""
        kept: Any = await self._redis.hkeys(self._key)
        if unused := set(kept) - self._used:
            await self._redis.hdel(self._key, *unused)


def _digest(request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
