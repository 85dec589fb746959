"""The spaces that are saved in channels. A space's versions are only ever added to."""

from typing import Any

from pydantic_core import to_json

from bot.base_models import Frozen
from bot.meeting.values import Person, Place
from bot.project import Project
from bot.spaces.raw_space import RawSpace
from bot.storage import format_version, keys
from bot.storage.entries import FORMAT, readable
from bot.storage.store import Store
from bot.text import normalize

# KEYS: the versions, the channel's spaces. ARGV: the new version's number, that version, its field
# among the channel's spaces, and whether it deletes the space.
APPEND = """
if redis.call('LLEN', KEYS[1]) + 1 ~= tonumber(ARGV[1]) then return 0 end
redis.call('RPUSH', KEYS[1], ARGV[2])
if ARGV[4] == '1' then redis.call('HDEL', KEYS[2], ARGV[3])
else redis.call('HSET', KEYS[2], ARGV[3], ARGV[2]) end
return 1
"""


class Version(Frozen):
    """One version of a saved space. A deletion is a version too, so that it can be undone."""

    name: str
    number: int  # from 1
    written: RawSpace | None  # None: deleted
    by: Person
    time: float
    once: str  # the id of what caused it, which may be delivered again
    drafted_by: Person | None = None  # if someone else than `by`
    restores: int = 0  # the number of the version that it brings back


async def current(store: Store, channel: str) -> list[Version]:
    """The latest version of each of a channel's spaces, by name, without deleted ones."""
    stored: Any = await store.redis.hgetall(keys.spaces(channel))
    return [_decode(stored[name]) for name in sorted(stored)]


async def versions(store: Store, channel: str, name: str) -> list[Version]:
    """A space's versions, oldest first."""
    stored: Any = await store.redis.lrange(keys.space_versions(channel, normalize(name)), 0, -1)
    return list(map(_decode, stored))


async def append(store: Store, channel: str, version: Version) -> bool:
    """Stores a version and returns True, unless another one has taken its number."""
    name = normalize(version.name)
    text = to_json({"v": FORMAT, **version.model_dump(mode="json", exclude_defaults=True)})
    await format_version.mark(store.redis)
    names = [keys.space_versions(channel, name), keys.spaces(channel)]
    values: list[Any] = [version.number, text, name, int(version.written is None)]
    return bool(await store.redis.register_script(APPEND)(names, values))


async def project_in(project: Project, store: Store, place: Place) -> Project:
    """The project as a channel sees it now: its `spaces` include those that were saved there."""
    saved = [each.written for each in await current(store, place.channel_id) if each.written]
    return project.with_saved_spaces(place, saved) if saved else project


def _decode(stored: str) -> Version:
    return Version.model_validate(readable(stored))
