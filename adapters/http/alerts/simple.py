"""Greenroom's own form, for scripts and any other sender."""

import json

from pydantic import Field

from adapters.http.alerts.payload import OptionalText, Payload
from bot.app.alerts.incoming import SentAlert, Status
from bot.meeting.values import AlertLink


class _Body(Payload):
    title: str = Field(min_length=1)
    status: Status = "firing"
    labels: dict[str, str] = Field(default_factory=dict, fail_fast=True)
    description: str = ""
    id: str = ""
    url: str = ""
    severity: OptionalText = ""
    runbook: OptionalText = ""
    group: OptionalText = ""


def parse(body: bytes) -> list[SentAlert]:
    """Reads the one alert of a body. Raises `ValidationError`."""
    sent = _Body.model_validate_json(body)
    severity = {"severity": sent.severity} if sent.severity else {}
    alert = SentAlert(
        identity=sent.id or json.dumps([sent.title, sent.labels], sort_keys=True),
        title=sent.title,
        status=sent.status,
        labels=severity | sent.labels,
        description=sent.description,
        severity=sent.severity,
        links=[
            ("runbook", AlertLink("runbook", sent.runbook)),
            ("url", AlertLink("source", sent.url)),
        ],
        group=sent.group,
    )
    return [alert]
