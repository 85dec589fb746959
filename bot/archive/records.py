"""A meeting's minutes as the archive stores them, and the lists that point to them."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from bot.base_models import Frozen
from bot.meeting.state_items import ActionItem
from bot.meeting.values import Person, Place
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

EVERY = "*"  # a keyword of all minutes

# A Lua function that takes a conversation's minutes out of the archive, and leaves no word of them.
FORGET = f"""
local function forget(id)
  local stored = redis.call('GET', '{keys.minutes("")}' .. id)
  if not stored then return end
  local record = cjson.decode(stored)
  local index = '{keys.keywords("")}' .. record.audience
  for word in string.gmatch(record.keywords, '%S+') do
    local ids = string.gsub(redis.call('HGET', index, word) or '', id .. ' ', '')
    if ids == '' then redis.call('HDEL', index, word) else redis.call('HSET', index, word, ids) end
  end
  redis.call('DEL', '{keys.minutes("")}' .. id)
  redis.call('ZREM', '{keys.MINUTES}', id)
end
"""
_FORGET_IF_LOG_IS_GONE = f"""{FORGET}
if redis.call('EXISTS', KEYS[1]) == 0 then forget(ARGV[1]) return 1 end
"""


class MinutesRecord(Frozen):
    """The latest minutes of one meeting."""

    conversation: str
    place: Place
    audience: str
    message: str  # that the meeting was held under
    by: Person  # who started it
    time: float
    topic: str
    text: str
    summary: str  # in one line
    actions: tuple[ActionItem, ...] = ()  # the open ones
    keywords: str  # with spaces between them
    topic_keywords: int  # how many of the first come from the topic
    is_recalled: bool = True  # or else it is only searched

    def stored(self) -> bytes:
        """The record as JSON in the current format."""
        return to_json({"v": FORMAT, **self.model_dump(mode="json", exclude_defaults=True)})


async def load(store: Store, conversations: Sequence[str]) -> list[MinutesRecord]:
    """The minutes of those of the conversations that have any, in the same order."""
    names = list(map(keys.minutes, conversations))
    stored: Any = await store.redis.mget(names) if names else []
    return [MinutesRecord.model_validate(readable(each)) for each in stored if each]


async def latest(store: Store, count: int) -> list[MinutesRecord]:
    """The newest minutes of all channels."""
    conversations: Any = await store.redis.zrevrange(keys.MINUTES, 0, count - 1)
    return await load(store, conversations)


async def filed_before(store: Store, time: float) -> list[str]:
    """The conversations whose minutes are from before this time."""
    conversations: Any = await store.redis.zrangebyscore(keys.MINUTES, 0, time)
    return list(conversations)


async def with_open_actions(store: Store) -> dict[str, str]:
    """The channel of each conversation that has open actions."""
    found: Any = await store.redis.hgetall(keys.ACTIONS)
    return dict(found)


async def live(store: Store) -> dict[str, str]:
    """The channel of each conversation in chat that runs or waits. Some may just have ended."""
    found: Any = await store.redis.hgetall(keys.LIVE)
    return dict(found)


async def forget(store: Store, conversation: str) -> bool:
    """Deletes minutes that have outlived their log. False if the log is still there."""
    script = store.redis.register_script(_FORGET_IF_LOG_IS_GONE)
    return bool(await script([keys.log(conversation)], [conversation]))
