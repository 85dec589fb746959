"""What is stored about access: the workspaces that are served, and bots' meetings in a row."""

from typing import Any

from pydantic_core import to_json

from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

# KEYS: the workspaces. ARGV: platform, all that it is in, the first that it joined.
SETTLE = """
local stored = redis.call('HGET', KEYS[1], ARGV[1])
if stored and #cjson.decode(stored).ids > 0 then return stored end
redis.call('HSET', KEYS[1], ARGV[1], stored and ARGV[3] or ARGV[2])
return redis.call('HGET', KEYS[1], ARGV[1])
"""

# KEYS: a set of messages. ARGV: a message, the most, seconds.
COUNT = """
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then return 1 end
if redis.call('SCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
redis.call('SADD', KEYS[1], ARGV[1])
return redis.call('EXPIRE', KEYS[1], ARGV[3])
"""


async def first_workspaces(store: Store, platform: str, present: list[str]) -> list[str]:
    """Those that it was in at the first call or, if there were none, the first that it joined."""
    choices = (to_json({"v": FORMAT, "ids": ids}) for ids in (present, present[:1]))
    stored: Any = await store.redis.register_script(SETTLE)([keys.WORKSPACES], [platform, *choices])
    return list(readable(stored)["ids"])


async def count_in_a_row(store: Store, name: str, message: str, *, most: int, gap: int) -> bool:
    """Counts a message, unless `most` have been counted with under `gap` seconds between them."""
    return bool(await store.redis.register_script(COUNT)([keys.note(name)], [message, most, gap]))
