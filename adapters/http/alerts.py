"""`POST /alerts`: Alertmanager's payload, or a simple one."""

import hashlib
import json
from collections.abc import Mapping
from typing import Literal

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from adapters.http.errors import require_token, with_json_errors
from bot.app import App
from bot.app.alerts import ReceivedAlert, receive
from bot.errors import NotFoundError, UserError
from bot.meeting.values import Alert
from bot.project import Project
from bot.text import clip, shorten

PATH = "/alerts"
DETAIL_CHARACTERS = 4000

MOST_ALERTS = 5000


class _Sent(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    status: Literal["firing", "resolved"] = "firing"
    labels: dict[str, str] = {}


class _Simple(_Sent):
    title: str = Field(min_length=1)
    description: str = ""
    id: str = ""
    url: str = ""


class _Prometheus(_Sent):
    annotations: dict[str, str] = {}
    fingerprint: str = ""
    generator_url: str = Field("", alias="generatorURL")

    def simplified(self) -> _Simple:
        notes = dict(self.annotations)
        title = ": ".join(filter(None, [self.labels.get("alertname"), notes.pop("summary", None)]))
        return _Simple(
            status=self.status,
            labels=self.labels,
            title=title or "Alert",
            description=_lines(notes),
            id=self.fingerprint or json.dumps(self.labels, sort_keys=True),
            url=self.generator_url,
        )


class _Alertmanager(BaseModel):
    alerts: list[_Prometheus] = Field(max_length=MOST_ALERTS, fail_fast=True)


def check_settings(project: Project) -> None:
    """Raises `UserError` if the config has routes that no alert could reach."""
    settings = project.settings
    listens = settings.greenroom_http_port and settings.greenroom_webhook_token
    if project.config.alerts.webhook_routes and not listens:
        raise UserError("To take alerts, set GREENROOM_HTTP_PORT and GREENROOM_WEBHOOK_TOKEN.")


def route(app: App) -> web.RouteDef:
    """The route that takes alerts."""
    project = app.project

    async def post(request: web.Request) -> web.Response:
        token = project.settings.greenroom_webhook_token
        if not (token and project.config.alerts.webhook_routes):
            raise NotFoundError(
                "Set GREENROOM_WEBHOOK_TOKEN, and 'alerts: routes' in greenroom.yaml."
            )
        require_token(request, token)
        alerts = [_labelled(project, each) for each in _parsed(await request.read())]
        await receive(app, alerts)
        return web.json_response({"received": len(alerts)}, status=202)

    return web.post(PATH, with_json_errors(app, post))


def _parsed(body: bytes) -> list[_Simple]:
    try:
        return [each.simplified() for each in _Alertmanager.model_validate_json(body).alerts]
    except ValidationError as invalid:
        if [error["type"] for error in invalid.errors()] != ["missing"]:
            raise
    return [_Simple.model_validate_json(body)]


def _labelled(project: Project, sent: _Simple) -> ReceivedAlert:
    hide = project.secrets.hide
    identity = sent.id or json.dumps([sent.title, sent.labels], sort_keys=True)
    details = "\n".join(filter(None, [sent.description, _lines(sent.labels), sent.url]))
    alert = Alert(
        hashlib.sha256(identity.encode()).hexdigest()[:16],
        shorten(hide(sent.title), 200),
        clip(hide(details), DETAIL_CHARACTERS),
        sent.status,
    )
    return ReceivedAlert(alert=alert, labels=sent.labels)


def _lines(pairs: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in pairs.items())
