"""Drafts of spaces, which wait in Redis until someone saves or cancels them, or they expire."""

from typing import Any, Literal

from pydantic_core import to_json

from bot.base_models import Frozen
from bot.meeting.values import Person, Place
from bot.spaces.raw_space import RawSpace
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store

KEPT_DAYS = 7

# KEYS: the draft. ARGV: the revision that it must have, or 0 if it is new; the draft; seconds.
SWAP = """
local stored = redis.call('HGET', KEYS[1], 'revision') or '0'
if stored ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], 'revision', ARGV[1] + 1, 'json', ARGV[2])
return redis.call('EXPIRE', KEYS[1], ARGV[3])
"""

# KEYS: the draft. ARGV: a message's id.
SET_CARD = """
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], 'card', ARGV[1]) end
"""


class Draft(Frozen):
    """A space that is not saved yet."""

    id: str
    place: Place  # of its card
    by: Person
    time: float
    revision: int = 1  # buttons and forms carry it, so nobody acts on what they have not seen
    wish: str = ""  # the sentence that a model drafts it from
    written: RawSpace | None = None  # None until the model has done so
    failure: str = ""  # why the model has not
    base: int = 0  # the version that it would follow, of the space that has its name
    once: str = ""  # the id of its latest edit, which may be delivered again
    outcome: Literal["saved", "cancelled"] | None = None
    closed_by: Person | None = None


async def load(store: Store, draft: str) -> Draft | None:
    """The draft with this id, unless it has expired."""
    stored: Any = await store.redis.hget(keys.space_draft(draft), "json")
    return Draft.model_validate(readable(stored)) if stored else None


async def put(store: Store, draft: Draft) -> bool:
    """Stores a revision and returns True, if the one before it is the latest."""
    text = to_json({"v": FORMAT, **draft.model_dump(mode="json", exclude_defaults=True)})
    values: list[Any] = [draft.revision - 1, text, KEPT_DAYS * 24 * 3600]
    return bool(await store.redis.register_script(SWAP)([keys.space_draft(draft.id)], values))


async def card(store: Store, draft: str) -> str | None:
    """The id of the message that shows a draft, once that is known."""
    message: Any = await store.redis.hget(keys.space_draft(draft), "card")
    return str(message) if message else None


async def set_card(store: Store, draft: str, message: str) -> None:
    """Records which message shows a draft."""
    await store.redis.register_script(SET_CARD)([keys.space_draft(draft)], [message])
