"""`GET /metrics`, for Prometheus. No label comes from anything that a person or a model wrote."""

import asyncio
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

from adapters.http.health import Sockets
from bot import clock
from bot.app import App, monitoring
from bot.app.health import Health
from bot.meeting import events as e
from bot.meeting.forks import own_events
from bot.meeting.state import State
from bot.meeting.values import Outcome, Reason
from bot.platforms import PLATFORMS

disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    """An event is counted by the one process that appended it, so the counters add up."""

    def __init__(self, app: App, health: Health, sockets: Sockets) -> None:
        self._app, self._health, self._sockets = app, health, sockets
        monitoring.observe(app, self._observe)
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
        self._stored = {
            name: gauge(name, meaning, label)
            for name, meaning, label in (
                ("queue_depth", "Meetings with work to be done", "queue"),
                ("queue_waiting", "Those that no process is working on", "queue"),
                ("spent_tokens", "Tokens charged so far, everywhere", "period"),
                ("spent_cost", "Money charged so far, everywhere", "period"),
            )
        }
        self._socket_up = gauge("socket_up", "Whether the platform is connected", "platform")
        self._redis_up = gauge("redis_up", "Whether Redis answers")
        self._writable = gauge("redis_writable", "Whether Redis takes a write")
        self._queue_up = gauge("queue_up", "Whether a wake-up comes through each queue")
        self._confirms = gauge("replicas_ok", "Whether Redis's replicas could confirm a write")
        self._config_ok = gauge("config_ok", "Whether greenroom.yaml, as it is saved, is in force")
        self._skew = gauge("clock_skew_seconds", "How far this machine's clock is ahead of Redis's")

    def _observe(self, state: State, events: list[e.Event]) -> None:
        for event in own_events(events):
            match event:
                case e.Reserved():
                    self._calls.labels(event.model).inc()
                case e.Billed(prompt=0, output=0):
                    self._failures.labels("refused").inc()
                case e.Billed():
                    self._tokens.labels("prompt").inc(event.prompt)
                    self._tokens.labels("output").inc(event.output)
                case e.BillMissing():
                    self._failures.labels("lost").inc()
                    self._tokens.labels("lost").inc(state.spend.lost[event.call].tokens)
                case e.ToolFinished():
                    tools = self._writes if state.executions[event.use].call.write else self._reads
                    tools.labels(event.outcome).inc()
                case e.Started():
                    self._begun.labels(event.place.platform).inc()
                case e.Ended(again=False):
                    self._ended.labels(event.reason).inc()

    async def scrape(self, _: web.Request) -> web.Response:
        app, health = self._app, self._health
        figures, probe = await asyncio.gather(monitoring.figures(app), health.probe())
        self._writable.set(probe.takes_writes)
        self._queue_up.set(probe.wakes)
        self._confirms.set(not health.writes_fault)
        self._config_ok.set(not app.project.config_file.has_fault())
        self._skew.set(round(clock.skew(), 3))
        self._redis_up.set(figures is not None)
        for gauge in self._stored.values():
            gauge.clear()  # better no figure than an old one
        for name, label, figure in figures or ():
            self._stored[name].labels(label).set(figure)
        for platform, is_up in self._sockets.items():
            self._socket_up.labels(platform).set(await is_up())
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(self._registry), headers=headers)

    def _counter(self, name: str, meaning: str, label: str, values: Iterable[str]) -> Counter:
        """Each known value starts at 0, or Prometheus would miss its first rise."""
        counter = Counter(name, meaning, [label], "greenroom", registry=self._registry)
        for value in values:
            counter.labels(value)
        return counter

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, "greenroom", registry=self._registry)
