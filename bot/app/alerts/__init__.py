"""Takes alerts in: from a webhook, or from a bot's post in a watched channel."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from redis.exceptions import LockError

from bot.app.access import is_listed_bot
from bot.app.alerts.incoming import ReceivedAlert
from bot.app.alerts.router import Router
from bot.app.application import App
from bot.meeting.values import Place
from bot.project import Project
from bot.project.config.alerts import Route
from bot.storage import keys
from bot.storage.lease import under_lease


async def receive(app: App, alerts: Sequence[ReceivedAlert]) -> None:
    """When this returns, every alert is in a log, and will be posted. It calls no model."""
    routes = app.project.config.alerts.webhook_routes
    by_route = defaultdict[int, dict[str, ReceivedAlert]](dict)
    for each in alerts:
        labels = each.labels.items()
        matching = (n for n, route in enumerate(routes) if route.match.items() <= labels)
        by_route[next(matching, len(routes) - 1)][each.alert.id] = each
    for number, routed in by_route.items():
        await _take(app, Router(app, routes[number]), list(routed.values()))


def watching_route(project: Project, place: Place, bot_ids: tuple[str, ...]) -> Route | None:
    """The route that takes this bot's posts in this channel as alerts, if there is one."""
    route = project.config.alerts.watching(place.channel_id)
    return route if is_listed_bot(project, bot_ids) else None


async def receive_post(app: App, route: Route, alert: ReceivedAlert, message: str) -> None:
    """Takes a bot's post as an alert. A new incident is worked on in that post's thread."""
    await _take(app, Router(app, route, message), [alert])


async def _take(app: App, router: Router, alerts: list[ReceivedAlert]) -> None:
    """One process at a time opens a channel's incidents, and counts its meetings."""
    store, name = app.store, keys.note(f"alerting:{router.route.channel}")
    take = partial(router.take, alerts)
    if not await under_lease(store.redis, name, take, seconds=store.lease_seconds, patience=None):
        raise LockError("the lease on the channel's alerts was lost")
