"""Many alerts in few words: the most severe first, and the rest by name and count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bot.meeting.values import Alert, Quote
from bot.text import clip, shorten, utc

SEVERITIES = (
    ("critical", "fatal", "emergency", "disaster", "page", "p1", "sev1"),
    ("error", "high", "major", "p2", "sev2"),
    ("warning", "warn", "medium", "minor", "p3", "sev3", ""),
    ("info", "low", "none", "p4", "p5", "sev4"),
)
_RANKS = {word: rank for rank, words in enumerate(SEVERITIES) for word in words}

IN_FULL, BY_NAME = 6, 150  # in one prompt
DETAILS_CHARACTERS = 4000  # shared by those that are given in full


def rank(alert: Alert) -> tuple[bool, int]:
    """A sort key that puts the most severe first. An unknown severity counts as a warning."""
    return not alert.critical, _RANKS.get(alert.severity, _RANKS["warning"])


def kinds(alerts: Iterable[Alert]) -> list[list[Alert]]:
    """The alerts in lists that share a name and a severity, the most severe first."""
    found = defaultdict[tuple[str, str], list[Alert]](list)
    for alert in sorted(alerts, key=rank):
        found[alert.name or alert.title, alert.severity].append(alert)
    return list(found.values())


def kind_line(same: Sequence[Alert], most: int = 80) -> str:
    """Alerts of one kind, by their name, count and severity."""
    first, count = same[0], f" ×{len(same):,}" if len(same) > 1 else ""
    severity = f" ({shorten(first.severity, 20)})" if first.severity else ""
    return f"{shorten(first.name or first.title, most)}{count}{severity}"


def by_name(alerts: Iterable[Alert], most: int = 10) -> str:
    """Names and counts on one line. Past `most` kinds, the other alerts are only counted."""
    found = kinds(alerts)
    others = sum(map(len, found[most:]))
    return ", ".join([*map(kind_line, found[:most]), *([f"+{others:,}"] if others else [])])


def in_full(alert: Alert, most: int = DETAILS_CHARACTERS) -> str:
    """All that is known of an alert, as plain text."""
    facts = {"severity": alert.severity, "began": alert.began and utc(alert.began)}
    lines = [f"{name}: {fact}" for name, fact in (facts | {"values": alert.values}).items() if fact]
    lines += (f"{link.kind}: {link.url}" for link in alert.links)
    return "\n".join(filter(None, [alert.title, clip(alert.details, most), *lines]))


def for_agents(alerts: Sequence[Alert]) -> list[Quote]:
    """A few alerts in full or, of many, one of each severe kind in full and all by name."""
    quotes = []
    for status in ("firing", "resolved"):
        these = [alert for alert in alerts if alert.is_firing == (status == "firing")]
        found, is_many = kinds(these), len(these) > IN_FULL
        chosen = [same[0] for same in found[:IN_FULL]] if is_many else sorted(these, key=rank)
        for alert in chosen:
            text = in_full(alert, DETAILS_CHARACTERS // len(chosen))
            quotes.append(Quote(f"alert, {status}", text))
        if is_many:
            lines = [kind_line(same) + _since(same) for same in found[:BY_NAME]]
            if others := sum(map(len, found[BY_NAME:])):
                lines.append(f"and {others:,} that are no more severe, under other names")
            quotes.append(Quote(f"all {len(these):,} alerts, {status}", "\n".join(lines)))
    return quotes


def _since(same: Sequence[Alert]) -> str:
    began = min((alert.began for alert in same if alert.began), default=0)
    return f", since {utc(began)}" if began else ""
