"""Whose Redis this is: the Slack workspace and the Discord application that its work is for."""

from typing import Any

from pydantic_core import to_json

from bot.base_models import Frozen
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

TOKENS_KEPT = 20

# KEYS: the owners. ARGV: platform, an owner, its id. Returns the owner that stands.
CLAIM = """
local stored = redis.call('HGET', KEYS[1], ARGV[1])
if stored and cjson.decode(stored).id ~= ARGV[3] then return stored end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return ARGV[2]
"""


class Owner(Frozen):
    """A deployment's workspace or application on one platform."""

    id: str
    tokens: tuple[str, ...] = ()  # digests of those that are known to be its own

    def stored(self) -> bytes:
        """The owner as JSON in the current format."""
        return to_json({"v": FORMAT, "id": self.id, "tokens": self.tokens[-TOKENS_KEPT:]})


async def owners(store: Store) -> dict[str, Owner]:
    """The owner on each platform that has one."""
    stored: Any = await store.redis.hgetall(keys.OWNERS)
    return {platform: Owner.model_validate(readable(each)) for platform, each in stored.items()}


async def claim(store: Store, platform: str, owner: Owner) -> Owner:
    """Records the owner, unless the platform has another. Returns the one that stands."""
    stands = await store.redis.eval(CLAIM, 1, keys.OWNERS, platform, owner.stored(), owner.id)
    return Owner.model_validate(readable(stands))


async def replace(store: Store, platform: str, owner: Owner) -> None:
    """Gives the deployment another owner, whose workspaces are then the ones that are served."""
    async with store.redis.pipeline() as pipe:
        pipe.hset(keys.OWNERS, platform, owner.stored())
        pipe.hdel(keys.WORKSPACES, platform)
        await pipe.execute()
