"""A conversation's log, and the one rule for adding to it.

An append succeeds only if the log is as long as it was when the command was decided. The loser of
a race reads on and decides again, which settles double clicks, redelivered events, and a worker
that outlived its lease.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from redis.asyncio import Redis
from redis.exceptions import RedisError
from structlog.contextvars import bound_contextvars

from bot.errors import RefusedError, UserError
from bot.meeting import events as e
from bot.meeting.commands import Command
from bot.meeting.decide import decide
from bot.meeting.fold import begin, fold
from bot.meeting.forks import own_events
from bot.meeting.state import State
from bot.storage import keys
from bot.storage.entries import Entry, FormatTooNewError, decode, encode
from bot.storage.ledger import BOOK, Booking, CappedAccount

STEPS = "steps"
REPORT_ATTEMPTS = 60

T = TypeVar("T")
Test = Callable[[State], object]
Wake = Callable[[str, str], Awaitable[None]]
Observer = Callable[[State, list[e.Event]], None]

# KEYS: the log, then the due set of each queue. ARGV: conversation, length, entry, booking,
# and the time if retention and the archive should look at it.
# Marking the conversation due in the same step means that no crash can leave work forgotten.
APPEND = (
    BOOK
    + f"local ended, unfiled = '{keys.ENDED}', '{keys.UNFILED}'"
    + """
if redis.call('XLEN', KEYS[1]) ~= tonumber(ARGV[2]) then return {'overtaken', {}} end
local short = book(ARGV[4])
if short then return {'short', short} end
redis.call('XADD', KEYS[1], '0-' .. (ARGV[2] + 1), 'json', ARGV[3])
if ARGV[5] then
  redis.call('ZADD', ended, ARGV[5], ARGV[1])
  redis.call('ZADD', unfiled, ARGV[5], ARGV[1])
end
local was_idle = {}
for i = 2, #KEYS do was_idle[i - 1] = redis.call('SADD', KEYS[i], ARGV[1]) end
return {'appended', was_idle}
"""
)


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

    def __init__(
        self, redis: Redis, conversation: str, wake: Wake, observers: Sequence[Observer]
    ) -> None:
        self.id = conversation
        self.entries: list[Entry] = []
        self.watchers: list[Callable[[], None]] = []  # told whenever it grows, or fails
        self._redis = redis
        self._wake = wake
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
                now = round(time.time(), 3)
                events = [] if once and self.has(once) else decide(self.state, command, now)
                if not events:
                    return []
                entry, queues = Entry(now, events, once), queues_for(self.state.start)
                booking = Booking.of(self.id, self.state, events, accounts)
                ended = may_expire(self.state.start, bool(self.state.ending), events)
                names = [keys.log(self.id), *map(keys.due, queues)]
                values: list[Any] = [self.id, self.length, encode(entry), booking.argument]
                values += [now] if ended else []
                # Sending the script costs less CPU than the client's wrapper for scripts does.
                outcome, answer = await self._redis.eval(APPEND, len(names), *names, *values)
                if outcome == "short":
                    raise booking.exceeded(answer)
                if outcome == "appended":
                    self._apply(entry)
                    break
                await self._read_new()
        self.announce(events)
        for queue, idle in zip(queues, answer, strict=True):
            if idle:
                await self._wake(queue, self.id)
        return events

    def announce(self, events: list[e.Event]) -> None:
        """Passes newly appended events to the observers."""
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
            for _, fields in await self._unread():
                self._apply(decode(fields["json"]))
        except (ErasedError, FormatTooNewError) as error:
            self._error = error
            self._notify_watchers()
            raise

    async def _unread(self) -> Any:
        """Fetches the new entries, and the last known one to check that Redis still has it."""
        stored: Any = await self._redis.xrange(keys.log(self.id), min=f"0-{self.length}")
        if stored or not self.entries:
            return stored[bool(self.entries) :]
        if not (stored := await self._redis.xrange(keys.log(self.id))):
            raise ErasedError
        # Redis was restored from an older copy. What it holds is the truth.
        self.entries, self._state = [], None
        return stored

    def _apply(self, entry: Entry) -> None:
        first = entry.events[0]
        before = begin(first) if isinstance(first, e.Started) else self.state
        self._state = fold(before, entry.events)
        self.entries.append(entry)
        self._notify_watchers()

    def _notify_watchers(self) -> None:
        for watcher in self.watchers:
            watcher()
