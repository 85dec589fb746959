"""What is done to the processes, to Redis and to the sockets."""

import asyncio
import itertools
import signal
from contextlib import suppress
from functools import partial

from tests.chaos.cluster import LEASE
from tests.chaos.story import until

TAKEOVER_SECONDS = 12  # at most, and under the time after which a call to Slack is given up
MEETINGS_A_BLOW = 6


class Havoc:
    def __init__(self, cluster, chats, faults, traps, dice):
        self._cluster, self._chats, self._traps = cluster, chats, traps
        self._faults, self._dice = faults, dice
        faults.expect(cluster.redis.FAULT, "sockets dropped")

    def blows(self, meetings):
        """Each is (name, the moment to wait for, what to do). Every run has the first four."""
        one, other = (chat.name for chat in self._dice.sample(self._chats, 2))
        kill, term = (partial(self._end, how) for how in (signal.SIGKILL, signal.SIGTERM))
        late, late_and_kill = (partial(self._make_late, then) for then in (self._wake, kill))
        every = [
            ("kill -9 in a write", "write", kill),
            ("suspended in a model call", "model call", self._suspend),
            ("suspended, with a late post", f"{one} post", late),
            ("suspended, and killed at its late post", f"{other} post", late_and_kill),
            ("suspended, with a late edit", f"{one} edit", late),
            ("suspended in a write", "write", self._suspend),
            ("kill -9 in a model call", "model call", kill),
            ("SIGTERM in a write", "write", term),
            ("suspended, with a late post", f"{other} post", late),
            ("suspended, and killed at its late post", f"{one} post", late_and_kill),
            ("suspended, with a late edit", f"{other} edit", late),
            ("kill -9 at any moment", None, kill),
            ("suspended at any moment", None, self._suspend),
        ]
        later = (blow for _ in itertools.count() for blow in self._dice.sample(every, len(every)))
        count = max(4, meetings // MEETINGS_A_BLOW)
        blows = list(itertools.islice(itertools.chain(every, later), count))
        self._faults.expect(*(f"process: {name}" for name, _, _ in blows))
        return blows

    async def strike(self, name, moment, blow, chance_passed):
        """One process at a time, so that another is there to take over."""
        if moment:
            trap = self._traps.set(moment)
            await asyncio.wait([trap, chance_passed], return_when=asyncio.FIRST_COMPLETED)
            if trap.cancel():
                return
            sign, *scene = trap.result()
            process = self._cluster.process(sign)
        else:
            await asyncio.sleep(self._dice.uniform(0.5, 3))
            process, scene = self._dice.choice(self._cluster.processes), []
        if process:
            self._faults[f"process: {name}"] += 1
            self._cluster.is_whole = False
            await blow(process, *scene)

    async def trouble_redis_and_sockets(self, calm):
        """Beside the blows, so that the faults overlap."""
        dice, cluster = self._dice, self._cluster
        for number in itertools.count():
            with suppress(TimeoutError):
                await asyncio.wait_for(calm.wait(), dice.uniform(3, 8) if number < 2 else 15)
                return
            if number % 2:
                self._faults["sockets dropped"] += 1
                await asyncio.gather(*(chat.drop_connections() for chat in self._chats))
            else:
                self._faults[cluster.redis.FAULT] += 1
                await cluster.redis.strike(dice.uniform(0, 1.5 * LEASE))

    async def _end(self, how, process, *_):
        await self._cluster.end(process, how)
        self._cluster.start(process)

    async def _wake(self, process):
        self._cluster.signal(process, signal.SIGCONT)
        await asyncio.sleep(1)

    async def _suspend(self, process, meeting=None):
        """Past its lease and, in a model call, until another process has had that turn."""
        self._cluster.signal(process, signal.SIGSTOP)
        turns = meeting and len(meeting.saw)
        await asyncio.sleep(LEASE + self._dice.uniform(0.5, 2))
        await until(lambda: not meeting or len(meeting.saw) > turns, TAKEOVER_SECONDS)
        await self._wake(process)

    async def _make_late(self, then, process, chat, thread, gate):
        """Its call is held until another process has taken over, as if it had yet to send it."""
        self._cluster.signal(process, signal.SIGSTOP)
        shown = [post.text for post in chat.thread(thread)]
        await until(lambda: [post.text for post in chat.thread(thread)] != shown, TAKEOVER_SECONDS)
        await asyncio.sleep(self._dice.uniform(0, 2))
        gate.set()
        await asyncio.sleep(0.05)
        await then(process)
