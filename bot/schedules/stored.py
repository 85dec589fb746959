"""Schedules as Redis holds them. One is only ever replaced whole, and only if it is as it was."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from bot.base_models import Frozen
from bot.meeting.values import Person, Place
from bot.project.config.schedules import ScheduleEntry
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.log import Log
from bot.storage.store import Store
from bot.text import normalize

SCHEDULE = "schedule"  # the platform name for what is in no chat

ALL = keys.schedules("all")  # hash: a schedule's key -> the schedule
TIMES = keys.schedules("times")  # sorted set: a schedule's key, by when it is next due
WATCHES = keys.schedules("watches")  # hash: a trigger's key -> the version that it saw, its task

# KEYS: all, times, watches. ARGV: the key, what it must hold, the schedule, its time and watch.
SWAP = """
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
redis.call('HDEL', KEYS[3], ARGV[1])
if ARGV[3] ~= '' then redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end
if ARGV[4] ~= '' then redis.call('ZADD', KEYS[2], ARGV[4], ARGV[1]) end
if ARGV[5] ~= '' then redis.call('HSET', KEYS[3], ARGV[1], ARGV[5]) end
return 1
"""

# KEYS: times, watches. ARGV: now, the prefix of tasks' changes.
DUE = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1])
local watches, versions = redis.call('HGETALL', KEYS[2]), {}
for i = 1, #watches, 2 do
  local seen, task = string.match(watches[i + 1], '(%d+) (.*)')
  versions[task] = versions[task]
    or tonumber(string.match(redis.call('LINDEX', ARGV[2] .. task, -1) or '0', '^%d+'))
  if versions[task] > tonumber(seen) then due[#due + 1] = watches[i] end
end
return due
"""


class Schedule(Frozen):
    """A stored schedule: its settings, and how far it has got."""

    id: str  # never used again, as a name may be
    name: str
    entry: ScheduleEntry
    by: Person  # whose caps it counts against
    task: str = ""  # whose changes a trigger watches
    seen: int = 0  # the version of the last of them that it has dealt with
    next: float | None = None
    last: float = 0  # when the last run that `next` and `seen` allow for was opened
    paused_by: Person | None = None

    @property
    def from_config(self) -> bool:
        return self.by.platform == SCHEDULE

    @property
    def key(self) -> str:
        """Its field in Redis, which differs for a config entry and a person's of one name."""
        key = f"{self.entry.channel} {normalize(self.name)}"
        return f"{key} config" if self.from_config else key

    @property
    def home(self) -> Place:
        """The pseudo-thread under which its latest run is stored."""
        return Place(SCHEDULE, thread=self.id)

    @property
    def is_over(self) -> bool:
        """Whether it was to run only once, and has run."""
        return self.entry.now and bool(self.last)

    def but(self, **changes: object) -> "Schedule":
        """A copy with these fields changed."""
        return self.model_copy(update=changes)


async def every_schedule(store: Store, channel: str | None = None) -> list[Schedule]:
    """All stored schedules, or one channel's, sorted by key."""
    stored: Any = await store.redis.hgetall(ALL)
    own = (key for key in sorted(stored) if channel in (None, key.partition(" ")[0]))
    return [_decode(stored[key]) for key in own]


async def load(store: Store, key: str) -> tuple[Schedule | None, str]:
    """A schedule, and its stored text for `swap`."""
    stored: Any = await store.redis.hget(ALL, key)
    return (_decode(stored), stored) if stored else (None, "")


async def swap(store: Store, key: str, old: str, new: Schedule | None) -> bool:
    """Replaces or deletes a schedule, and returns True, if its stored text is still `old`."""
    text, time, watch = b"", "", ""
    if new:
        text = to_json({"v": FORMAT, **new.model_dump(mode="json", exclude_defaults=True)})
    if new and not new.paused_by:
        time = "" if new.next is None else str(new.next)
        watch = f"{new.seen} {new.task}" if new.entry.on_change else ""
    script = store.redis.register_script(SWAP)
    return bool(await script([ALL, TIMES, WATCHES], [key, old, text, time, watch]))


async def change(
    store: Store, key: str, changed: Callable[[Schedule | None], Schedule | None]
) -> Schedule | None:
    """Applies a function to a stored schedule, and retries if another process was first."""
    while True:
        old, stored = await load(store, key)
        new = changed(old)
        if new == old or await swap(store, key, stored, new):
            return new


async def due(store: Store, now: float) -> list[str]:
    """The keys of the schedules whose time has come, or whose task has new changes."""
    script = store.redis.register_script(DUE)
    return list(await script([TIMES, WATCHES], [now, keys.changes("")]))


async def last_run(store: Store, schedule: Schedule) -> Log | None:
    """The log of a schedule's latest run, if that is still stored."""
    log = await store.log_in(schedule.home)
    return log if log and log.length else None


def _decode(stored: str) -> Schedule:
    return Schedule.model_validate(readable(stored))
