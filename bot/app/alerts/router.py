"""Gives each alert a thread: its group's incident, a new incident, or a storm's list."""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from bot import clock
from bot.app.alerts.incoming import ReceivedAlert
from bot.app.alerts.opening import MONITORING, incident_opening, list_opening
from bot.app.application import App
from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import rank
from bot.meeting.values import ALERT, Alert, Person, Place
from bot.project.config.alerts import Route
from bot.storage import keys
from bot.storage.log import Log

SILENCE_SECONDS = 6 * 3600  # Alertmanager repeats every four hours
EVERY_LABEL = "..."  # in `group_by`, as in Alertmanager's
MOST_CARDS = 20  # past the cap, for one request. Further critical groups share one more


class Router:
    """Sorts one request's alerts for one route. The caller holds the channel's lease.

    An alert and a group are each looked up by a name, as if that were a thread.
    """

    def __init__(self, app: App, route: Route, message: str | None = None) -> None:
        self.route, self._message = route, message
        self._app, self._store, self._config = app, app.store, app.project.config.alerts
        platform, _, channel = route.channel.partition(":")
        self._place = Place(platform, channel)
        self._logs: dict[str, Log] = {}  # by those names
        self._news = defaultdict[Log, list[Alert]](list)
        self._is_full = self._is_acknowledgement = False

    async def take(self, received: list[ReceivedAlert]) -> bool:
        """Stores the alerts. The most severe groups are the first to get a meeting."""
        self._is_acknowledgement = any(each.acknowledged_by for each in received)
        groups = defaultdict[str, list[Alert]](list)
        judged = [(self._group_name(each), self._judged(each)) for each in received]
        for name, alert in sorted(judged, key=lambda each: (not each[1].is_firing, rank(each[1]))):
            groups[name].append(alert)
        await self._look_up([*groups, *(_name(each.alert) for each in received)])
        past_cap, overflow = dict[str, list[Alert]](), list[Alert]()
        for name, alerts in groups.items():
            fresh, listed = self._join(name, alerts)
            if not (fresh or any(alert.critical for alert in listed)):
                self._stay_listed(listed)
            elif await self._has_room():
                await self._open({name: fresh + listed}, is_held=False)
            elif any(alert.critical for alert in fresh + listed):
                past_cap[name] = fresh + listed
            else:
                self._stay_listed(listed)
                overflow += fresh
        await self._open_past_cap(past_cap)
        await self._list(overflow)
        for log, alerts in self._news.items():
            await self._tell(log, alerts)
        await self._acknowledge(received)
        return True

    def _judged(self, received: ReceivedAlert) -> Alert:
        critical = self.route.is_critical(received.labels)
        return received.alert if critical is None else replace(received.alert, critical=critical)

    def _group_name(self, received: ReceivedAlert) -> str:
        route, key = self.route, list(filter(None, [received.group]))
        if EVERY_LABEL in (route.group_by or ()):
            return _name(received.alert)
        if route.group_by is not None:
            key = [f"{label}={received.labels.get(label, '')}" for label in sorted(route.group_by)]
        elif not key:
            return _name(received.alert)
        identity = json.dumps([route.match, route.space, route.watch, key], sort_keys=True)
        return f"group:{hashlib.sha256(identity.encode()).hexdigest()[:16]}"

    async def _look_up(self, names: list[str]) -> None:
        found = await self._store.conversations_in(self._places(names))
        logs = {each: await self._store.log(each) for each in set(found) if each}
        pairs = zip(names, found, strict=True)
        self._logs = {name: logs[each] for name, each in pairs if each and logs[each].length}

    def _join(self, group: str, alerts: list[Alert]) -> tuple[list[Alert], list[Alert]]:
        """Sends alerts to the incidents that they belong to.

        Returns the firing ones that have none: the new ones, and those in a storm's list.
        """
        incident, fresh, listed = self._logs.get(group), list[Alert](), list[Alert]()
        if incident and (incident.state.incident.is_list or not _is_open(incident)):
            incident = None
        for alert in alerts:
            own = self._logs.get(_name(alert))
            own = own if own and self._belongs_in(own, alert) else None
            if own and not (own.state.incident.is_list and alert.is_firing):
                self._news[own].append(alert)
            elif incident:
                self._news[incident].append(alert)
            elif alert.is_firing:
                (listed if own else fresh).append(alert)
        return fresh, listed

    def _belongs_in(self, log: Log, alert: Alert) -> bool:
        """A resolution or an acknowledgement reaches its alert's thread after any silence."""
        known = log.state.incident.alerts.get(alert.id)
        is_follow_up = self._is_acknowledgement or not alert.is_firing
        return bool(known and known.is_firing and (is_follow_up or _is_open(log)))

    def _stay_listed(self, alerts: list[Alert]) -> None:
        for alert in alerts:
            self._news[self._logs[_name(alert)]].append(alert)

    async def _has_room(self) -> bool:
        """Takes one of the channel's meetings, if any is left.

        It counts meetings begun, not those still running, so that quick ones can't add up.
        """
        if self._is_full:
            return False
        redis, now, window = self._store.redis, clock.now(), self._config.window_seconds
        key = keys.note(f"meetings:{self.route.channel}")
        await redis.zremrangebyscore(key, 0, now - window)
        self._is_full = await redis.zcard(key) >= self._config.meetings
        if not self._is_full:
            await redis.zadd(key, {secrets.token_hex(8): now})
            await redis.expire(key, window)
        return not self._is_full

    async def _open_past_cap(self, groups: dict[str, list[Alert]]) -> None:
        for name in list(groups)[:MOST_CARDS]:
            await self._open({name: groups.pop(name)}, is_held=True)
        if groups:
            await self._open(groups, is_held=True)

    async def _open(self, groups: dict[str, list[Alert]], *, is_held: bool) -> None:
        alerts = sorted((alert for each in groups.values() for alert in each), key=rank)
        place = replace(self._place, thread=self._message or "")
        task, events = await incident_opening(self._app, self.route, place, alerts, is_held=is_held)
        first = next(iter(groups))
        home = place if place.thread else replace(place, thread=first)
        earlier = None if place.thread else await self._store.log_in(home)
        log = await self._store.open(task, home, events, once=self._message, after=earlier)
        if log := log or await self._store.log_in(home):  # a post can be delivered twice
            await self._assign(log, [*groups, *map(_name, alerts)])

    async def _list(self, alerts: list[Alert]) -> None:
        if not alerts:
            return
        [home] = self._places([f"alert:storm:{','.join(self.route.responders)}"])
        log = await self._store.log_in(home)
        if log and clock.now() - log.entries[0].time < self._config.window_seconds:
            self._news[log] += alerts
            return
        task, events = await list_opening(self._app, self.route, self._place, alerts)
        log = await self._store.open(task, home, events, after=log)
        assert log, "the channel's lease is held"
        await self._assign(log, map(_name, alerts))

    async def _tell(self, log: Log, alerts: list[Alert]) -> None:
        command = c.NoteAlerts(tuple(alerts), note_repeats=not self._is_acknowledgement)
        events = await log.submit(command, self._message)
        await self._assign(log, (_name(alert) for alert in alerts if alert.is_firing))
        is_worse = any(isinstance(x, e.Alerted | e.AlertsRepeated) and x.page for x in events)
        ending, opened = log.state.ending, log.state.incident.opened
        if is_worse and opened and ending and not ending.by and await self._has_room():
            with suppress(RefusedError):  # its budget is used up. People have been paged
                await log.submit(c.Continue(MONITORING))

    async def _acknowledge(self, received: list[ReceivedAlert]) -> None:
        for each in received:
            log = self._logs.get(_name(each.alert))
            if each.acknowledged_by and log and log.state.incident.opened:
                await log.submit(c.Acknowledge(Person(f"{ALERT}:sender", each.acknowledged_by)))

    async def _assign(self, log: Log, names: Iterable[str]) -> None:
        if moved := {name: log for name in names if self._logs.get(name) is not log}:
            await self._store.assign(log.id, *self._places(moved))
            self._logs |= moved

    def _places(self, names: Iterable[str]) -> list[Place]:
        return [Place(self._place.platform, self._place.channel, name) for name in names]


def _name(alert: Alert) -> str:
    return f"alert:{alert.id}"


def _is_open(log: Log) -> bool:
    """After a long silence, alerts that never resolved are a new incident all the same."""
    incident = log.state.incident
    heard_at = incident.heard_at or log.entries[-1].time  # format 1's alerts have no time
    return not incident.is_resolved and clock.now() - heard_at < SILENCE_SECONDS
