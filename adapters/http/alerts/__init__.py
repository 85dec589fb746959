"""`POST /alerts`: checks who sends, and reads the payload with its sender's module."""

import asyncio
from collections.abc import Iterable

from aiohttp import web
from pydantic import ValidationError

from adapters.http.alerts import alertmanager, pagerduty, simple
from adapters.http.errors import UnauthorizedError, require_token, with_json_errors
from bot.app import App
from bot.app.alerts import receive
from bot.app.alerts.incoming import ReceivedAlert, SentAlert
from bot.errors import NotFoundError, UserError
from bot.project import Project
from bot.project.settings import Settings

PATH = "/alerts"
BODY_BYTES = 10_000_000  # 5,000 alerts about Kubernetes pods take 5 MB
ALERTS_BETWEEN_PAUSES = 100
CREDENTIALS = "GREENROOM_WEBHOOK_TOKEN or GREENROOM_PAGERDUTY_SECRET"


def check_settings(project: Project) -> None:
    """Raises `UserError` if the config has routes that no alert could reach."""
    settings = project.settings
    listens = settings.greenroom_http_port and _has_credentials(settings)
    if project.config.alerts.webhook_routes and not listens:
        raise UserError(f"To take alerts, set GREENROOM_HTTP_PORT, and {CREDENTIALS}.")


def route(app: App) -> web.RouteDef:
    """The route that takes alerts."""
    project = app.project

    async def post(request: web.Request) -> web.Response:
        settings = project.settings
        if not (_has_credentials(settings) and project.config.alerts.webhook_routes):
            raise NotFoundError(f"Set 'alerts: routes' in greenroom.yaml, and {CREDENTIALS}.")
        if pagerduty.relies_on_signature(request):
            body = await pagerduty.signed_body(request, settings.greenroom_pagerduty_secret)
            return await _accept(app, pagerduty.parse(body))
        if not settings.greenroom_webhook_token:
            raise UnauthorizedError("To send with a token, set GREENROOM_WEBHOOK_TOKEN.")
        require_token(request, settings.greenroom_webhook_token)
        return await _accept(app, _parse(await request.read()))

    async def with_body_limit(request: web.Request) -> web.StreamResponse:
        # A signed body is read before its sender is known, so it keeps the server's lower limit.
        if not pagerduty.relies_on_signature(request):
            request = request.clone(client_max_size=BODY_BYTES)
        return await with_json_errors(app, post)(request)

    return web.post(PATH, with_body_limit)


def _has_credentials(settings: Settings) -> bool:
    return bool(settings.greenroom_webhook_token or settings.greenroom_pagerduty_secret)


def _parse(body: bytes) -> Iterable[SentAlert]:
    """The first of these keys that a body has decides its form."""
    for key, sender in (("alerts", alertmanager), ("title", simple), ("event", pagerduty)):
        try:
            alerts: Iterable[SentAlert] = sender.parse(body)
        except ValidationError as invalid:
            first = invalid.errors(include_input=False)[0]
            if (first["type"], first["loc"]) != ("missing", (key,)):
                raise
        else:
            return alerts
    raise UserError(
        "The body needs a 'title', or 'alerts' as Alertmanager and Grafana send them, "
        "or a PagerDuty v3 'event'."
    )


async def _accept(app: App, sent: Iterable[SentAlert]) -> web.Response:
    alerts, secrets = list[ReceivedAlert](), app.project.secrets
    for each in sent:
        alerts.append(each.received(secrets))
        if len(alerts) % ALERTS_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)  # clicks and leases don't wait for a large group
    if alerts:
        await receive(app, alerts)
    return web.json_response({"received": len(alerts)}, status=202)
