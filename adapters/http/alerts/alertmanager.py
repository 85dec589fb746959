"""Alertmanager's webhook payload, which Grafana also sends."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

import structlog
from pydantic import Field

from adapters.http.alerts.grafana import GrafanaFields
from adapters.http.alerts.payload import OptionalText, Payload
from bot.app.alerts.incoming import MOST_LINKS, WEB_ADDRESS, SentAlert, Status, lines
from bot.meeting.values import AlertLink
from bot.text import counted

MOST_ALERTS = 5000
RUNBOOK_KEYS = ("runbook_url", "runbook")

_Pairs = Annotated[dict[str, str | None], Field(fail_fast=True)]

logger = structlog.get_logger()


class _Alert(GrafanaFields):
    status: Status = "firing"
    labels: _Pairs | None = None
    annotations: _Pairs | None = None
    fingerprint: str | None = None
    generator_url: OptionalText = Field("", alias="generatorURL")
    starts_at: OptionalText = Field("", alias="startsAt")

    def sent(self, group: str, notice: str) -> SentAlert:
        """The alert, with the notice at the start of its description."""
        labels, notes = _without_nulls(self.labels), _without_nulls(self.annotations)
        title = ": ".join(filter(None, [labels.get("alertname"), notes.pop("summary", None)]))
        values = self.readings() or notes.pop("value", "")
        runbooks, others = _pop_urls(notes, RUNBOOK_KEYS), _pop_urls(notes, list(notes))
        links = [
            *((key, AlertLink("runbook", url)) for key, url in runbooks),
            ("generatorURL", AlertLink("source", self.generator_url)),
            *self.links(),
            *((key, AlertLink("link", url)) for key, url in others),
        ]
        return SentAlert(
            identity=self.fingerprint or json.dumps(labels, sort_keys=True),
            title=title or "Alert",
            status=self.status,
            labels=labels,
            description="\n".join(filter(None, [notice, lines(notes.items())])),
            began=self.starts_at,
            values=values,
            links=links,
            group=group,
        )


class _Body(Payload):
    alerts: list[_Alert] = Field(max_length=MOST_ALERTS, fail_fast=True)
    group_key: OptionalText = Field("", alias="groupKey")
    truncated: OptionalText = Field("", alias="truncatedAlerts")


def parse(body: bytes) -> Iterator[SentAlert]:
    """Checks the whole body at once, and yields its alerts lazily. Raises `ValidationError`."""
    sent = _Body.model_validate_json(body)
    notice = ""
    if left_out := int(sent.truncated[:18]) if sent.truncated.isdecimal() else 0:
        logger.warning("The sender left alerts out of a group", left_out=left_out)
        # Every alert carries it, because only some of a large group are shown in full.
        notice = f"The sender left out {counted(left_out, 'more alert')} of this group."
    return (alert.sent(sent.group_key, notice) for alert in sent.alerts)


def _pop_urls(notes: dict[str, str], keys: Iterable[str]) -> list[tuple[str, str]]:
    """Takes out those of these annotations that are URLs, up to the limit on links."""
    urls = (key for key in keys if WEB_ADDRESS.fullmatch(notes.get(key, "")))
    return [(key, notes.pop(key)) for key in islice(urls, MOST_LINKS)]


def _without_nulls(pairs: _Pairs | None) -> dict[str, str]:
    return {name: value for name, value in (pairs or {}).items() if value is not None}
