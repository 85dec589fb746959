"""Stores experiments in Redis. The runs' conversations are in ordinary meeting logs."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import to_json

from bot.base_models import Frozen
from bot.errors import RefusedError
from bot.experiments.experiment import Experiment, Run
from bot.meeting.values import Allowance
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.ledger import DEPLOYMENT, Balance, balance
from bot.storage.log import STEPS
from bot.storage.store import Store
from bot.storage.tasks import experiment_name

ALL = keys.experiments("all")  # hash: id -> the experiment
RUNNING = keys.experiments("running")  # sorted set: those that need workers, oldest first

# KEYS: all, running, pending, the due set. ARGV: id, experiment, time, runs.
CREATE = """
if redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) == 0 then return 0 end
for run = 0, ARGV[4] - 1 do redis.call('ZADD', KEYS[3], run, run) end
redis.call('ZADD', KEYS[2], ARGV[3], ARGV[1])
if KEYS[4] then redis.call('SADD', KEYS[4], ARGV[1]) end
return 1
"""

# KEYS: pending, runs, running. ARGV: id, the run's number, the run.
RECORD = """
if redis.call('ZREM', KEYS[1], ARGV[2]) == 1 then redis.call('RPUSH', KEYS[2], ARGV[3]) end
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('ZREM', KEYS[3], ARGV[1]) end
"""

# KEYS: running, halt. ARGV: id, why.
HALT = """
if redis.call('ZREM', KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call('SET', KEYS[2], ARGV[2])
return 1
"""

# KEYS: running, runs, the due set. ARGV: id, how many runs were posted.
DELIVERED = """
if redis.call('ZSCORE', KEYS[1], ARGV[1]) or redis.call('LLEN', KEYS[2]) ~= ARGV[2] + 0 then
  return
end
redis.call('SREM', KEYS[3], ARGV[1])
"""


class Halt(Frozen):
    """Why an experiment starts no more runs."""

    why: str
    at_once: bool = False  # whether the runs in progress are stopped too


@dataclass(frozen=True)
class ExperimentProgress:
    """How many runs are done, whether any is running, and what has been spent."""

    total: int
    done: int
    halt: Halt | None
    is_running: bool
    spent: Balance

    @property
    def status(self) -> Literal["finished", "stopped", "running", "waiting"]:
        """The state in one word. `waiting` means that it should run, but no process has it."""
        if self.done == self.total:
            return "finished"
        return "running" if self.is_running else "stopped" if self.halt else "waiting"

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "stopped")


def _due(platform: str) -> str:
    """Set: the experiments whose threads on this platform are not up to date."""
    return keys.experiments(f"due:{platform}")


@dataclass(frozen=True)
class ExperimentRecord:
    """Reads and changes one experiment's data in Redis."""

    store: Store
    experiment: Experiment

    async def create(self) -> bool:
        """Store the experiment and queue its runs. Return False if it exists already."""
        it = self.experiment
        names = [ALL, RUNNING, self._key("pending")]
        if it.place.in_chat:
            names.append(_due(it.place.platform))
        script = self.store.redis.register_script(CREATE)
        return bool(await script(names, [it.id, _stored(it), it.began, it.size]))

    async def pending(self) -> list[int]:
        """List the first few runs without a result, including all that are in progress."""
        last = 2 * self.experiment.jobs
        numbers: Any = await self.store.redis.zrange(self._key("pending"), 0, last)
        return list(map(int, numbers))

    async def add(self, run: Run) -> None:
        """Store a run's result, unless the run has one already."""
        await self.store.redis.register_script(RECORD)(
            [self._key("pending"), self._key("runs"), RUNNING],
            [self.experiment.id, run.number, _stored(run)],
        )

    async def runs(self, since: int = 0) -> list[Run]:
        """Read the results from index `since` on, in the order in which the runs finished."""
        stored: Any = await self.store.redis.lrange(self._key("runs"), since, -1)
        return [Run.model_validate(readable(each)) for each in stored]

    async def call(self, name: str) -> str | None:
        """Return the conversation id of a judge or baseline call, if that call was started."""
        conversation: Any = await self.store.redis.hget(self._key("calls"), name)
        return str(conversation) if conversation else None

    async def note_call(self, name: str, conversation: str) -> None:
        """Store the conversation id of a judge or baseline call. The first id is kept."""
        await self.store.redis.hsetnx(self._key("calls"), name, conversation)

    async def is_active(self) -> bool:
        """Check that the experiment has neither finished nor been halted."""
        return await self.store.redis.zscore(RUNNING, self.experiment.id) is not None

    async def halt(self, halt: Halt) -> bool:
        """Let no more runs start. Return False if the experiment was not running."""
        script = self.store.redis.register_script(HALT)
        return bool(await script([RUNNING, self._key("halt")], [self.experiment.id, _stored(halt)]))

    async def halted(self) -> Halt | None:
        """Return why the experiment was halted, or None if it was not."""
        stored: Any = await self.store.redis.get(self._key("halt"))
        return Halt.model_validate(readable(stored)) if stored else None

    async def stop(self, by: str) -> None:
        """Stop the experiment and its current runs. Raise `RefusedError` if it is not running."""
        if not await self.halt(Halt(why=f"{by} stopped it.", at_once=True)):
            raise RefusedError(f"The experiment {self.experiment.id} is not running.")

    async def reopen(self, budget: Allowance) -> "ExperimentRecord":
        """Mark the experiment as running again, with this budget."""
        it = self.experiment.model_copy(update={"budget": budget})
        async with self.store.redis.pipeline() as pipe:
            pipe.hset(ALL, it.id, _stored(it))
            pipe.delete(self._key("halt"))
            pipe.zadd(RUNNING, {it.id: it.began})
            if it.place.in_chat:
                pipe.sadd(_due(it.place.platform), it.id)
            await pipe.execute()
        return ExperimentRecord(self.store, it)

    async def delivered(self, runs: int) -> None:
        """Mark the thread as up to date, unless the experiment still runs or has newer results."""
        names = [RUNNING, self._key("runs"), _due(self.experiment.place.platform)]
        await self.store.redis.register_script(DELIVERED)(names, [self.experiment.id, runs])

    async def progress(self) -> ExperimentProgress:
        """Read the progress, in an order that never shows it as over while a result may come."""
        it, redis, halt = self.experiment, self.store.redis, await self.halted()
        clones = (it.clone(run).default_conversation for run in await self.pending())
        leases = [keys.lease(STEPS, conversation) for conversation in clones]
        is_running = bool(leases and await redis.exists(*leases))
        done: Any = await redis.llen(self._key("runs"))
        spent = await balance(redis, keys.spend(experiment_name(it.id)), DEPLOYMENT)
        return ExperimentProgress(it.size, done, halt, is_running, spent)

    def _key(self, part: str) -> str:
        return keys.experiments(f"{self.experiment.id}:{part}")


async def load(store: Store, experiment: str) -> ExperimentRecord | None:
    """Find an experiment by its id, or return None."""
    stored: Any = await store.redis.hget(ALL, experiment)
    return _record(store, stored) if stored else None


async def load_all(store: Store) -> list[ExperimentRecord]:
    """List all experiments, oldest first."""
    stored: Any = await store.redis.hvals(ALL)
    return sorted((_record(store, each) for each in stored), key=lambda it: it.experiment.began)


async def running(store: Store, count: int) -> list[str]:
    """List the ids of the `count` oldest running experiments, or of all if `count` is 0."""
    oldest: Any = await store.redis.zrange(RUNNING, 0, count - 1)
    return list(oldest)


async def due(store: Store, platform: str) -> list[str]:
    """List the ids of experiments whose threads on this platform are not up to date."""
    behind: Any = await store.redis.smembers(_due(platform))
    return list(behind)


async def same_unfinished(store: Store, it: Experiment) -> ExperimentRecord | None:
    """Find a running experiment that has the same settings as this one."""
    for name in await running(store, 0):
        record = await load(store, name)
        if record and record.experiment.model_copy(update={"id": it.id, "began": it.began}) == it:
            return record
    return None


def _record(store: Store, stored: str) -> ExperimentRecord:
    return ExperimentRecord(store, Experiment.model_validate(readable(stored)))


def _stored(model: Frozen) -> bytes:
    return to_json({"v": FORMAT, **model.model_dump(mode="json", exclude_defaults=True)})
