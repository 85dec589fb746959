"""The faults that `Chat.fail` plans, played the same way on every platform."""

import asyncio
import time
from dataclasses import dataclass, field

from aiohttp import web

KINDS = ("limited", "down", "lost", "bad_gateway", "hang")
CLOCK_SLACK = 0.02  # timers may fire a little early


@dataclass
class Fault:
    call: str
    kind: str
    times: int
    after: int
    channel: str | None
    seconds: float
    until: float = 0  # when the latest 429 runs out


@dataclass
class Held:
    """A call that has no effect until `land` is awaited."""

    call: str
    after: int
    times_out: bool
    act: object = None  # known once the call has come
    answer: asyncio.Future = field(default_factory=asyncio.Future)

    async def land(self):
        self.answer.set_result(await self.act())


class Faults:
    def __init__(self, violations):
        self.violations = violations
        self.planned, self.held = [], []

    def add(self, call, fault, *, times=1, after=0, channel=None, seconds=1):
        assert fault in KINDS, f"{fault!r} is not one of {KINDS}"
        self.planned.append(Fault(call, fault, times, after, channel, seconds))

    def hold(self, call, *, after=0, times_out=False):
        self.held.append(Held(call, after, times_out))
        return self.held[-1]

    async def serve(self, request, call, channel, *, act, limited):
        """Answers with `await act()`, unless a fault is due.

        `channel` is the parent channel if the call is about a thread. `limited(seconds)` makes
        the platform's own 429.
        """
        for held in (holds := [each for each in self.held if each.call == call]):
            held.after -= 1
        if held := next((each for each in holds if each.after == -1), None):
            held.act = act
            return web.Response(status=504) if held.times_out else await held.answer
        faults = [f for f in self.planned if f.call == call and f.channel in (None, channel)]
        now = time.monotonic()
        wait = max((f.until - now for f in faults), default=0)
        if wait > CLOCK_SLACK:
            self.violations.append(f"{call}: came back {wait:.2f} s before Retry-After")
            return limited(wait)
        fault = _take(faults)
        if fault is None:
            return await act()
        if fault.kind == "limited":
            fault.until = now + fault.seconds
            return limited(fault.seconds)
        if fault.kind == "down":
            return web.Response(status=503, text="Service Unavailable")
        response = await act()
        if fault.kind == "bad_gateway":
            return web.Response(status=502, text="Bad Gateway")
        if fault.kind == "hang":
            await asyncio.sleep(fault.seconds)
        elif request.transport:
            request.transport.abort()
        return response


def _take(faults):
    """Counts one call against each plan, and returns the first that is due."""
    due = next((f for f in faults if f.times and not f.after), None)
    for fault in faults:
        fault.after = max(fault.after - 1, 0)
    if due:
        due.times -= 1
    return due
