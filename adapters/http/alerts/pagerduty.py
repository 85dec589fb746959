"""PagerDuty's v3 webhooks, and their signature."""

import hmac

from aiohttp import web
from pydantic import Field

from adapters.http.alerts.payload import OptionalText, Payload
from adapters.http.errors import UnauthorizedError
from bot.app.alerts.incoming import SentAlert, lines
from bot.meeting.values import AlertLink

SIGNATURE = "X-PagerDuty-Signature"


class _Reference(Payload):
    summary: OptionalText = ""


class _Data(Payload):
    type: OptionalText = ""


class _Event(Payload):
    event_type: str
    data: _Data | None = None


class _Body(Payload):
    event: _Event


class _Incident(Payload):
    id: str = Field(min_length=1)
    number: OptionalText = ""
    title: OptionalText = ""
    status: OptionalText = ""
    urgency: OptionalText = ""
    created_at: OptionalText = ""
    html_url: OptionalText = ""
    service: _Reference | None = None
    priority: _Reference | None = None
    teams: list[_Reference] | None = None
    assignees: list[_Reference] | None = None


class _IncidentEvent(Payload):
    event_type: str
    agent: _Reference | None = None
    data: _Incident


class _IncidentBody(Payload):
    event: _IncidentEvent


def relies_on_signature(request: web.Request) -> bool:
    """Whether the request has PagerDuty's signature, and no bearer token to judge it by."""
    has_token = request.headers.get("Authorization", "").lower().startswith("bearer ")
    return SIGNATURE in request.headers and not has_token


async def signed_body(request: web.Request, secret: str) -> bytes:
    """Reads the body. Raises `UnauthorizedError` unless one of its signatures is the secret's."""
    if not secret:
        raise UnauthorizedError("To take PagerDuty's webhooks, set GREENROOM_PAGERDUTY_SECRET.")
    body = await request.read()
    expected = f"v1={hmac.new(secret.encode(), body, 'sha256').hexdigest()}".encode()
    given = ",".join(request.headers.getall(SIGNATURE)).encode(errors="replace").split(b",")
    if not any(hmac.compare_digest(each.strip(), expected) for each in given):
        raise UnauthorizedError(f"{SIGNATURE} does not match GREENROOM_PAGERDUTY_SECRET.")
    return body


def parse(body: bytes) -> list[SentAlert]:
    """Reads an event's incident. Pings, notes and the like have none. Raises `ValidationError`."""
    data = _Body.model_validate_json(body).event.data
    if not (data and data.type == "incident"):
        return []
    event = _IncidentBody.model_validate_json(body).event
    incident = event.data
    resolved = event.event_type == "incident.resolved" or incident.status == "resolved"
    acknowledged = event.event_type == "incident.acknowledged" and not resolved
    teams, priority = incident.teams or [], _names(incident.priority)
    severity = (priority or incident.urgency).lower()
    notes = {
        "PagerDuty incident": incident.number,
        "assigned to": _names(*incident.assignees or []),
        "other teams": _names(*teams[1:]),
    }
    labels = {
        "service": _names(incident.service),
        "team": _names(*teams[:1]),
        "urgency": incident.urgency,
        "priority": priority,
        "severity": severity,
    }
    alert = SentAlert(
        identity=f"pagerduty:{incident.id}",
        title=incident.title or "PagerDuty incident",
        status="resolved" if resolved else "firing",
        labels={name: value for name, value in labels.items() if value},
        description=lines((name, value) for name, value in notes.items() if value),
        urgent=incident.urgency == "high",
        began=incident.created_at,
        links=[("html_url", AlertLink("source", incident.html_url))],
        group=incident.id,
        acknowledged_by=(_names(event.agent) or "Someone in PagerDuty") if acknowledged else "",
    )
    return [alert]


def _names(*references: _Reference | None) -> str:
    return ", ".join(each.summary for each in references if each and each.summary)
