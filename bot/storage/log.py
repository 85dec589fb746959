"""A conversation's log, and the one rule for adding to it.

An append succeeds only if the log is as long as it was when the command was decided. The loser of
a race reads on and decides again, which settles double clicks, redelivered events, and a worker
that outlived its lease.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from redis.asyncio import Redis
from redis.exceptions import RedisError
from structlog.contextvars import bound_contextvars

from bot import clock, tracing
from bot.errors import RefusedError, UserError
from bot.meeting import events as e
from bot.meeting.commands import Command
from bot.meeting.decide import decide
from bot.meeting.fold import begin, fold
from bot.meeting.forks import own_events
from bot.meeting.state import State
from bot.storage import keys
from bot.storage.batching import run_script
from bot.storage.entries import Entry, FormatTooNewError, decode, encode
from bot.storage.ledger import BOOK, Booking, CappedAccount

STEPS = "steps"
REPORT_ATTEMPTS = 60
HEAD, ENTRIES_A_READ = 28, 200

T = TypeVar("T")
Test = Callable[[State], object]
Observer = Callable[[State, list[e.Event]], None]

# Lua functions. After a failover, another entry may have the number of the one that we know.
IS_LAST = """
local function is_last(entries, length, head)
  local entry = entries[1]
  return entry and entry[1] == '0-' .. length and string.sub(entry[2][2], 1, #head) == head
end
"""
MAKE_DUE = f"""
local function make_due(queue, id)
  if redis.call('SADD', '{keys.due("")}' .. queue, id) == 1 then
    redis.call('RPUSH', '{keys.wake("")}' .. queue, id)
  end
end
"""
TELL_BACKUP = f"""
local function tell_backup(id, task)
  local changed = '{keys.backup("changed")}'
  if redis.call('EXISTS', changed) == 1 then redis.call('SADD', changed, id .. ' ' .. task) end
end
"""

# KEYS: the log. ARGV: conversation, length, the last entry's start, entry, booking, task, the time
# if retention and the archive should look at it, then the queues.
# Marking the conversation due in the same step means that no crash can leave work forgotten.
APPEND = f"""{BOOK}{IS_LAST}{MAKE_DUE}{TELL_BACKUP}
local id, length, head, entry, booking, task, ended = unpack(ARGV)
if not is_last(redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1), length, head) then
  return {{'overtaken', {{}}}}
end
local short = book(booking)
if short then return {{'short', short}} end
redis.call('XADD', KEYS[1], '0-' .. (length + 1), 'json', entry)
if ended ~= '' then
  redis.call('ZADD', '{keys.ENDED}', ended, id)
  redis.call('ZADD', '{keys.UNFILED}', ended, id)
end
for n = 8, #ARGV do make_due(ARGV[n], id) end
tell_backup(id, task)
return {{'appended', {{}}}}
"""


class ErasedError(RefusedError):
    """The conversation's log was erased or has expired."""

    def __init__(self) -> None:
        super().__init__("This meeting is no longer stored.")


def may_expire(start: e.Started, ended: bool, events: Sequence[e.Event]) -> bool:
    """Whether retention applies after these events. An experiment's runs expire only with it."""
    return (ended or e.Ended in map(type, events)) and not start.experiment


def queues_for(started: e.Started) -> list[str]:
    """The queues that serve a meeting. With none, its terminal or its experiment drives it."""
    if started.experiment:
        return []
    if started.place.in_chat:
        return [STEPS, started.place.platform]
    return [STEPS] if started.unattended else []


class Log:
    """A conversation's entries, and the state that they add up to."""

    def __init__(self, redis: Redis, conversation: str, observers: Sequence[Observer]) -> None:
        self.id = conversation
        self.entries: list[Entry] = []
        self.head = ""  # the start of the last entry as it is stored, with its time
        self.rewinds = 0  # how often entries that were read here have been lost
        self.watchers: list[Callable[[], None]] = []  # told whenever it grows, or fails
        self._redis = redis
        self._observers = observers
        self._state: State | None = None
        self._error: UserError | None = None  # why it can't be read any further
        self._lock = asyncio.Lock()

    @property
    def length(self) -> int:
        return len(self.entries)

    @property
    def state(self) -> State:
        assert self._state, "an empty log has no state"
        return self._state

    def events(self, since: int = 0) -> Iterator[tuple[e.Event, float]]:
        """Each event with its time, except those that a fork copied from its source."""
        return ((e, entry.time) for entry in self.entries[since:] for e in own_events(entry.events))

    def all_events(self) -> Iterator[tuple[e.Event, float]]:
        """Each event with its time, including those that a fork copied."""
        return ((event, entry.time) for entry in self.entries for event in entry.events)

    def has(self, once: str) -> bool:
        """Whether a command with this idempotency key is already in the log."""
        return any(entry.once == once for entry in self.entries)

    async def submit(
        self, command: Command, once: str | None = None, accounts: Sequence[CappedAccount] = ()
    ) -> list[e.Event]:
        """Decides a command, and appends and returns its events.

        A command whose `once` key is already in the log is ignored. Raises `BudgetExceededError` if
        it would reserve more than one of the accounts has left, and `ErasedError` if the log is
        gone.
        """
        async with self._lock:
            while True:
                if self._error:
                    raise self._error
                now = round(clock.now(), 3)
                events = [] if once and self.has(once) else decide(self.state, command, now)
                if not events:
                    return []
                entry, queues = Entry(now, events, once), queues_for(self.state.start)
                booking = Booking.of(self.id, self.state, events, accounts)
                ended = may_expire(self.state.start, bool(self.state.ending), events)
                stored = encode(entry)
                values: list[Any] = [self.id, self.length, self.head, stored, booking.argument]
                values += [self.state.start.task, now if ended else "", *queues]
                outcome, answer = await run_script(self._redis, APPEND, keys.log(self.id), values)
                if outcome == "short":
                    raise booking.exceeded(answer)
                if outcome == "appended":
                    self._apply(entry, stored[:HEAD].decode())
                    self._notify_watchers()
                    break
                await self._read_new()
        self.announce(events)
        return events

    def announce(self, events: list[e.Event]) -> None:
        """Passes newly appended events to the observers. The first ending ends the trace's root."""
        if tracing.backend and e.Ended in map(type, events):
            self._end_trace(tracing.backend)
        for observe in self._observers:
            with bound_contextvars(conversation=self.id):
                observe(self.state, events)

    async def report(self, command: Command) -> None:
        """Submits a result that must not be lost, and retries while Redis restarts."""
        for _ in range(REPORT_ATTEMPTS):
            with suppress(RedisError):
                await self.submit(command)
                return
            await asyncio.sleep(1)
        await self.submit(command)

    async def refresh(self) -> None:
        """Reads the entries that other processes have appended."""
        async with self._lock:
            await self._read_new()

    @contextmanager
    def watched_by(self, watcher: Callable[[], None]) -> Iterator[None]:
        """Calls the watcher for each new entry from any process, until the block ends."""
        self.watchers.append(watcher)
        try:
            yield
        finally:
            self.watchers.remove(watcher)

    async def grown(self, length: int) -> None:
        """Waits until the log has more than `length` entries."""
        await self._wait_until(lambda: self.length > length)

    async def until(self, test: Test) -> None:
        """Waits until the state passes the test."""
        await self._wait_until(lambda: test(self.state))

    async def unless(self, test: Test, work: Callable[[], Awaitable[T]]) -> T | None:
        """Returns the work's result, or cancels it with None if the state passes the test."""

        def interrupt() -> None:
            if not scope.expired() and (self._error or test(self.state)):
                scope.reschedule(0)

        try:
            async with asyncio.timeout(None) as scope:
                with self.watched_by(interrupt):
                    if not (self._error or test(self.state)):
                        return await work()
        except TimeoutError:
            if not scope.expired():
                raise
        if self._error:
            raise self._error
        return None

    def _end_trace(self, backend: tracing.Backend) -> None:
        state, name = self.state, self.state.space.name
        [ending, *later] = (event for event, _ in self.all_events() if isinstance(event, e.Ended))
        attributes: tracing.Attributes = {
            "gen_ai.operation.name": "invoke_workflow",
            "gen_ai.workflow.name": name,
            "gen_ai.conversation.id": self.id,
            "greenroom.channel": state.place.channel_id,
            "greenroom.ending": ending.reason,
            "error.type": "failed" if ending.reason == "failed" else None,
        }
        if not later:
            meeting = tracing.Meeting(self.id, self.entries[0].time)
            backend.root_span(f"invoke_workflow {name}", meeting, attributes)

    async def _wait_until(self, test: Callable[[], object]) -> None:
        changed = asyncio.Event()
        with self.watched_by(changed.set):
            while not test():
                if self._error:
                    raise self._error
                await changed.wait()
                changed.clear()

    async def _read_new(self) -> None:
        if self._error:
            raise self._error
        try:
            while await self._read_some():
                pass
        except (ErasedError, FormatTooNewError) as error:
            self._error = error
            self._notify_watchers()
            raise

    async def _read_some(self) -> bool:
        """Reads on from the last known entry, which Redis must still have. True if more follow."""
        key, is_known = keys.log(self.id), bool(self.entries)
        found: Any = await self._redis.xrange(key, min=f"0-{self.length}", count=ENTRIES_A_READ)
        if is_known and not (found and found[0][1]["json"].startswith(self.head)):
            # A failover or a restore has lost its end. What Redis holds is the truth.
            if not (found := await self._redis.xrange(key)):
                raise ErasedError
            self.entries, self._state, is_known = [], None, False
            self.rewinds += 1
        for _, fields in found[is_known:]:
            self._apply(decode(fields["json"]), fields["json"][:HEAD])
        if found[is_known:]:
            self._notify_watchers()
        return len(found) == ENTRIES_A_READ

    def _apply(self, entry: Entry, head: str) -> None:
        first = entry.events[0]
        before = begin(first) if isinstance(first, e.Started) else self.state
        self._state, self.head = fold(before, entry.events), head
        self.entries.append(entry)

    def _notify_watchers(self) -> None:
        for watcher in self.watchers:
            watcher()
