"""Gives each alert a thread: its own, the one that it already has, or a storm's list."""

import secrets
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from redis.exceptions import LockError

from bot.app.application import App
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.decide import with_consequences
from bot.meeting.fold import begin
from bot.meeting.values import ALERT, Alert, Person, Place
from bot.meeting_setup import plan, task_for
from bot.project import Project
from bot.project.config.alerts import Route
from bot.spaces.templates import Role, Space
from bot.storage import keys
from bot.storage.lease import under_lease
from bot.storage.log import Log
from bot.storage.store import Store
from bot.storage.tasks import Task

MONITORING = Person(f"{ALERT}:monitoring", "Monitoring")
STORM = "Alert storm: further alerts are listed here, with no meeting of their own."
SILENCE_SECONDS = 6 * 3600  # Alertmanager repeats every four hours

# Holds an alert whose own space is broken, which is no reason to hide it.
STAND_IN = Space(name="alerts", roles=(Role(name="Responder", system_prompt="You triage alerts."),))


@dataclass(frozen=True, kw_only=True)
class ReceivedAlert:
    """An alert, with what decides its route and its incident."""

    alert: Alert
    labels: Mapping[str, str]
    group: str = ""  # its sender's key for the alerts that belong together
    acknowledged_by: str = ""  # the name of whoever has acknowledged it at the sender


async def receive(app: App, alerts: Sequence[ReceivedAlert]) -> None:
    """When this returns, every alert is in a log, and will be posted. It calls no model."""
    project, store = app.project, app.store
    routes = project.config.alerts.routes
    by_route = defaultdict[int, dict[str, Alert]](dict)
    for alert, labels in ((each.alert, each.labels) for each in alerts):
        matching = (n for n, route in enumerate(routes) if route.match.items() <= labels.items())
        by_route[next(matching, len(routes) - 1)][alert.id] = alert
    for number, routed in by_route.items():
        # One replica at a time counts a channel's meetings.
        name = keys.note(f"alerting:{routes[number].channel}")
        take = partial(_Router(project, store, routes[number]).take, list(routed.values()))
        if not await under_lease(
            store.redis, name, take, seconds=store.lease_seconds, patience=None
        ):
            raise LockError("the lease on the channel's alerts was lost")


class _Router:
    def __init__(self, project: Project, store: Store, route: Route) -> None:
        self._project, self._store, self._route = project, store, route
        self._config = project.config.alerts
        platform, _, channel = route.channel.partition(":")
        self._place = Place(platform, channel)

    async def take(self, alerts: list[Alert]) -> bool:
        known, overflow = defaultdict[Log, list[Alert]](list), list[Alert]()
        for alert in alerts:
            log = await self._store.log_in(self._home(alert.id))
            if log and _joins(log, alert):
                known[log].append(
                    alert if alert.status == "resolved" else replace(alert, status="repeated")
                )
            elif alert.status == "resolved":
                continue  # it is known to be over, or was never known to fire
            elif not overflow and await self._has_room():
                await self._open(self._home(alert.id), e.Alerted((alert,)), alert.title, log)
            else:
                overflow.append(alert)
        for log, news in known.items():
            await log.submit(c.NoteAlerts(tuple(news), listed=len(log.state.inbox.alerts) > 1))
        if overflow:
            await self._list(tuple(overflow))
        return True

    async def _has_room(self) -> bool:
        """Counts meetings begun, not those still running, so that quick ones can't add up."""
        redis, now, key = (
            self._store.redis,
            time.time(),
            keys.note(f"meetings:{self._route.channel}"),
        )
        await redis.zremrangebyscore(key, 0, now - self._config.window_seconds)
        if await redis.zcard(key) >= self._config.meetings:
            return False
        await redis.zadd(key, {secrets.token_hex(8): now})
        return bool(await redis.expire(key, self._config.window_seconds))

    async def _list(self, alerts: tuple[Alert, ...]) -> None:
        home = self._home(f"storm:{','.join(self._route.responders)}")
        log = await self._store.log_in(home)
        if log and time.time() - log.entries[0].time < self._config.window_seconds:
            await log.submit(c.NoteAlerts(alerts, listed=True))
        else:
            log = await self._open(home, e.Alerted(alerts, listed=True), STORM, log)
        await self._store.assign(log.id, *(self._home(alert.id) for alert in alerts))

    async def _open(self, home: Place, alerted: e.Alerted, headline: str, after: Log | None) -> Log:
        project, place, topic = self._project, self._place, f"Alert: {headline}"
        ending = [e.Ended("stopped", "No meeting is held for these.", again=True)] * alerted.listed
        try:
            planned = plan(project, project.spaces.get(self._route.space), place, MONITORING, topic)
            task, started = planned.task, await planned.opening(self._store)
        except UserError as error:
            space = STAND_IN
            with suppress(UserError):
                space = task_for(project.spaces.get(self._route.space), place).space
            task, started = (
                Task.of(place.channel_id, space),
                e.Started(place, MONITORING, topic, space, 2048),
            )
            why = project.public_error(str(error))
            anew = e.Ended(
                "stopped", f"{why} Once that is fixed, say '{self._route.space}: TOPIC'."
            )
            ending = ending or [anew if space is STAND_IN else e.Ended("failed", why)]
        opening: list[e.Event] = [
            started,
            e.ThreadWanted(self._route.responders, headline),
            alerted,
            *ending,
        ]
        log = await self._store.open(
            task, home, with_consequences(begin(started), opening, 0), after=after
        )
        assert log, "the channel's lock is held"
        return log

    def _home(self, name: str) -> Place:
        """An alert is looked up as if it were a thread."""
        return replace(self._place, thread=f"alert:{name}")


def _joins(log: Log, alert: Alert) -> bool:
    """After a long silence, one that was never resolved is a new incident all the same."""
    if log.state.inbox.alerts.get(alert.id) not in ("firing", "repeated"):
        return False
    alerted = ((event, when) for event, when in log.events() if isinstance(event, e.Alerted))
    last = max(when for event, when in alerted if any(a.id == alert.id for a in event.alerts))
    return alert.status == "resolved" or time.time() - last < SILENCE_SECONDS
