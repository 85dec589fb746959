"""An alert as any sender gave it, and how it is made fit to store and show."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote, unquote_plus

from bot.meeting.values import Alert, AlertLink
from bot.project.config.field_types import is_url
from bot.redaction import Secrets
from bot.text import clip, shorten

TITLE_CHARACTERS = 200
DETAIL_CHARACTERS = 4000
VALUE_CHARACTERS = 500
SEVERITY_CHARACTERS = 40
LINK_CHARACTERS = 2000
MOST_LINKS = 6

WEB_ADDRESS = re.compile(r"\s*https?://[^\s/?#]\S*\s*", re.IGNORECASE)
NOT_IN_URLS = re.compile(r'[<>|"`\\]')  # dashboards' queries have them, and they end a chat link

Status = Literal["firing", "resolved"]


@dataclass(frozen=True, kw_only=True)
class ReceivedAlert:
    """An alert, with what decides its route and its incident."""

    alert: Alert
    labels: Mapping[str, str]
    group: str = ""  # its sender's key for the alerts that belong together
    acknowledged_by: str = ""  # the name of whoever has acknowledged it at the sender


@dataclass(frozen=True, kw_only=True)
class SentAlert:
    """What a sender's module reads from a payload. Nothing in it is cut or masked yet."""

    identity: str  # the same in each notification about this alert
    title: str
    status: Status
    labels: Mapping[str, str]
    description: str = ""
    severity: str = ""  # if it is not the label's
    urgent: bool = False  # critical, whatever its severity is called
    began: str = ""
    values: str = ""
    links: Sequence[tuple[str, AlertLink]] = ()  # each with its key, most useful first
    group: str = ""
    acknowledged_by: str = ""

    def received(self, secrets: Secrets) -> ReceivedAlert:
        """The alert within its limits, and with secrets masked in all that is shown."""
        hide = secrets.hide
        links, not_links = _checked_links(self.links, secrets)
        details = [self.description, lines(self.labels.items()), lines(not_links)]
        severity = hide(self.severity or self.labels.get("severity", ""))
        severity = shorten(severity, SEVERITY_CHARACTERS).lower()
        alert = Alert(
            id=hashlib.sha256(self.identity.encode()).hexdigest()[:16],
            title=shorten(hide(self.title), TITLE_CHARACTERS),
            details=clip(hide("\n".join(filter(None, details))), DETAIL_CHARACTERS),
            status=self.status,
            name=shorten(hide(self.labels.get("alertname", "")), TITLE_CHARACTERS),
            severity=severity,
            critical=self.urgent or severity == "critical",
            began=_unix_time(self.began),
            values=shorten(hide(self.values), VALUE_CHARACTERS),
            links=links,
        )
        who = shorten(hide(self.acknowledged_by), TITLE_CHARACTERS)
        return ReceivedAlert(alert=alert, labels=self.labels, group=self.group, acknowledged_by=who)


def lines(pairs: Iterable[tuple[str, str]]) -> str:
    """Each pair on a line, as 'name: value'."""
    return "\n".join(f"{name}: {value}" for name, value in pairs)


def _checked_links(
    given: Iterable[tuple[str, AlertLink]], secrets: Secrets
) -> tuple[tuple[AlertLink, ...], list[tuple[str, str]]]:
    """The links that people may click, and the keys and text of the others."""
    links, others = dict[str, AlertLink](), list[tuple[str, str]]()
    for key, link in given:
        if not link.url.strip():
            continue
        text = clip(secrets.hide(link.url.strip()), DETAIL_CHARACTERS)
        if (hidden := secrets.hide(decoded := unquote_plus(text))) != decoded:
            text = hidden  # Grafana percent-encodes an alert's labels into its silence link
        url = NOT_IN_URLS.sub(lambda found: quote(found[0]), text)
        if url in links:
            continue
        if len(links) < MOST_LINKS and _is_link(url):
            links[url] = AlertLink(link.kind, url)
        else:
            others.append((key, text))
    return tuple(links.values()), others


def _is_link(url: str) -> bool:
    fits = len(url) <= LINK_CHARACTERS and url.isprintable()
    return fits and bool(WEB_ADDRESS.fullmatch(url)) and is_url(url, "http", "https")


def _unix_time(text: str) -> float:
    """0 for a time that can't be read or shown, and for year 1, by which Go means no time."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return 0
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if 1970 < time.year < 9999 else 0
