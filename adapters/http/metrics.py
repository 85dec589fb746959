"""`GET /metrics`, for Prometheus. No label comes from anything that a person or a model wrote."""

import time
from collections.abc import Iterable
from typing import get_args

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from adapters.http.health import Sockets, in_time
from bot.meeting import events as e
from bot.meeting.forks import news
from bot.meeting.state import State
from bot.meeting.values import Outcome, Reason
from bot.storage import keys
from bot.storage.ledger import DEPLOYMENT, Period, charged, sheet
from bot.storage.log import STEPS
from bot.storage.store import Store
from bot.worker.queues import UNATTENDED

PLATFORMS = ("slack", "discord")

disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    """An event is counted by the one process that appended it, so replicas' counters add up."""

    def __init__(self, store: Store, sockets: Sockets) -> None:
        self._store, self._sockets = store, sockets
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        count, gauge = self._counter, self._gauge
        reasons, outcomes = get_args(Reason), get_args(Outcome)
        self._begun = count("meetings_begun", "Meetings begun", "platform", PLATFORMS)
        self._ended = count("meetings_ended", "Meetings ended", "reason", reasons)
        self._calls = count("model_calls", "Model calls begun", "model", ())
        self._failures = count(
            "model_failures", "Model calls with no answer", "kind", ("refused", "lost")
        )
        self._tokens = count("tokens", "Tokens charged", "kind", ("prompt", "output", "lost"))
        self._reads = count("reads", "Tool calls that only read", "outcome", ("ok", "error"))
        self._writes = count("writes", "Tool calls that write", "outcome", outcomes)
        self._depth = gauge("queue_depth", "Meetings with work to be done", "queue")
        self._waiting = gauge("queue_waiting", "Those that no process is working on", "queue")
        self._spent_tokens = gauge("spent_tokens", "Tokens charged so far, everywhere", "period")
        self._spent_cost = gauge("spent_cost", "Money charged so far, everywhere", "period")
        self._socket_up = gauge("socket_up", "Whether the platform is connected", "platform")
        self._redis_up = gauge("redis_up", "Whether Redis answers")

    def observe(self, state: State, events: list[e.Event]) -> None:
        for event in news(events):
            match event:
                case e.Reserved():
                    self._calls.labels(event.model).inc()
                case e.Billed(prompt=0, output=0):
                    self._failures.labels("refused").inc()
                case e.Billed():
                    self._tokens.labels("prompt").inc(event.prompt)
                    self._tokens.labels("output").inc(event.output)
                case e.Lost():
                    self._failures.labels("lost").inc()
                    self._tokens.labels("lost").inc(state.spend.lost[event.call].tokens)
                case e.ToolFinished():
                    tools = self._writes if state.uses[event.use].call.write else self._reads
                    tools.labels(event.outcome).inc()
                case e.Started():
                    self._begun.labels(event.place.platform).inc()
                case e.Ended(again=False):
                    self._ended.labels(event.reason).inc()

    async def scrape(self, _: web.Request) -> web.Response:
        figures = await in_time(self._stored())
        self._redis_up.set(figures is not None)
        for gauge in (self._depth, self._waiting, self._spent_tokens, self._spent_cost):
            gauge.clear()  # better no figure than an old one
        for gauge, label, figure in figures or ():
            gauge.labels(label).set(figure)
        for platform, is_up in self._sockets.items():
            self._socket_up.labels(platform).set(await is_up())
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(self._registry), headers=headers)

    async def _stored(self) -> list[tuple[Gauge, str, float]]:
        """What Redis holds, and so every process reports alike."""
        redis = self._store.redis
        unattended = redis.register_script(UNATTENDED)
        figures: list[tuple[Gauge, str, float]] = []
        for queue in (STEPS, *PLATFORMS):
            waiting = await unattended([keys.due(queue)], [keys.lease(queue, "")])
            figures.append((self._depth, queue, await redis.scard(keys.due(queue))))
            figures.append((self._waiting, queue, len(waiting)))
        for period in get_args(Period):
            spent = await charged(redis, sheet(period, time.time()), DEPLOYMENT)
            figures.append((self._spent_tokens, period, spent.tokens))
            figures.append((self._spent_cost, period, spent.cost / 1e6))
        return figures

    def _counter(self, name: str, meaning: str, label: str, values: Iterable[str]) -> Counter:
        """Each known value starts at 0, or Prometheus would miss its first rise."""
        counter = Counter(name, meaning, [label], "greenroom", registry=self._registry)
        for value in values:
            counter.labels(value)
        return counter

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, "greenroom", registry=self._registry)
