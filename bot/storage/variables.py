"""A task's variables. Each change is an event, numbered in the order in which they were made."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from bot import clock
from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting.events import VariableSet
from bot.meeting.values import Person
from bot.spaces.templates import Space
from bot.spaces.variables import Values, read_values, slots
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.log import Log
from bot.storage.store import Store
from bot.storage.tasks import Task

CHANGES_KEPT = 1000
ANY = -1

# KEYS: the latest change of each variable, the task's changes, and the log that it is made in, if
# any, which may have been erased. ARGV: the variable, the change, the last version that its maker
# knew of, how many to keep. Returns the conflicting change, if any.
SET = """
if KEYS[3] and redis.call('EXISTS', KEYS[3]) == 0 then return end
local latest = redis.call('HGET', KEYS[1], ARGV[1])
local seen = tonumber(ARGV[3])
if latest and seen >= 0 and tonumber(string.match(latest, '^%d+')) > seen then return latest end
local last = redis.call('LINDEX', KEYS[2], -1) or '0'
local change = string.format('%d %s', string.match(last, '^%d+') + 1, ARGV[2])
redis.call('HSET', KEYS[1], ARGV[1], change)
redis.call('RPUSH', KEYS[2], change)
redis.call('LTRIM', KEYS[2], -ARGV[4], -1)
"""

_CHANGE = TypeAdapter(VariableSet)


async def latest(store: Store, task: str) -> dict[str, VariableSet]:
    """The latest change of each of a task's variables."""
    stored: Any = await store.redis.hgetall(keys.variables(task))
    return {key: _decode(change) for key, change in stored.items()}


async def history(store: Store, task: str) -> list[VariableSet]:
    """A task's recent changes, oldest first."""
    stored: Any = await store.redis.lrange(keys.changes(task), 0, -1)
    return list(map(_decode, stored))


async def in_force(store: Store, task: Task) -> dict[str, VariableSet]:
    """The latest changes, except values that the template no longer accepts. They stay stored."""
    declared, changes = slots(task.space), (await latest(store, task.id)).items()
    return {k: v for k, v in changes if k in declared and declared[k].variable.fits(v.value)}


async def shared(store: Store, task: Task) -> Values:
    """The current values of a task's shared variables, with their defaults."""
    changes = (await in_force(store, task)).values()
    return task.defaults | {change.name: change.value for change in changes if not change.role}


async def assign(store: Store, task: Task, by: Person, assignments: list[str]) -> list[VariableSet]:
    """Sets variables from a person's NAME=VALUE lines. If one is wrong, none is set."""
    wanted = changes(task.space, by, read_values(task.space, assignments))
    await store.save_task(task)
    for change in wanted:
        await _set(store, task.id, change, ANY)
    return wanted


async def assign_in(
    store: Store, log: Log, by: Person, assignments: list[str], once: str | None = None
) -> None:
    """Like `assign`, within a meeting. A variable that is local to the meeting stays local."""
    start = log.state.start
    wanted = changes(start.space, by, read_values(start.space, assignments))
    for change in wanted:
        if change.key not in start.own:
            await _set(store, start.task, replace(change, conversation=log.id), ANY)
    own = tuple(change for change in wanted if change.key in start.own)
    await log.submit(c.SyncVariables((*(await latest(store, start.task)).values(), *own)), once)


async def propose(store: Store, log: Log, wanted: VariableSet, seen: int) -> None:
    """Stores an agent's change, unless the variable has changed since the version `seen`."""
    start = log.state.start
    wanted = replace(wanted, conversation=log.id, depth=start.depth, time=round(clock.now(), 3))
    if wanted.key in start.own:
        await log.submit(c.SyncVariables((wanted,)))
        return
    other = await _set(store, start.task, wanted, seen)
    await catch_up(store, log)
    if other and other.value != wanted.value:  # the same value: this very call, before a crash
        raise RefusedError(
            f"It was not set: {other.by.name} has changed '{wanted.name}' meanwhile. "
            "Look at its new value, and set it again if you still mean to."
        )


async def catch_up(store: Store, log: Log) -> None:
    """Brings the task's latest values into a meeting's log."""
    start = log.state.start
    if start.space.shared_variables or any(role.variables for role in start.space.everyone):
        await log.submit(c.SyncVariables(tuple((await latest(store, start.task)).values())))


def changes(space: Space, by: Person, values: Values) -> list[VariableSet]:
    """The events that set these values."""
    declared, now = slots(space), round(clock.now(), 3)
    return [
        VariableSet(declared[key].name, value, by, declared[key].role, time=now)
        for key, value in values.items()
    ]


async def _set(store: Store, task: str, change: VariableSet, seen: int) -> VariableSet | None:
    fields = _CHANGE.dump_python(change, mode="json", exclude_defaults=True)
    made_in = [keys.log(change.conversation)] if change.conversation else []
    other = await store.redis.register_script(SET)(
        [keys.variables(task), keys.changes(task), *made_in],
        [change.key, to_json({"v": FORMAT, **fields}), seen, CHANGES_KEPT],
    )
    return _decode(other) if other else None


def _decode(stored: str) -> VariableSet:
    """The version comes before the JSON, which Lua could not write back without loss."""
    version, _, change = stored.partition(" ")
    return _CHANGE.validate_python({**readable(change), "version": version})
