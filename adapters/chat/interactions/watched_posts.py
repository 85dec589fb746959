"""Reads a monitoring bot's post in a watched channel as an alert."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from adapters.chat.context import ChatContext
from adapters.chat.platform import IncomingMessage
from bot.app import alerts
from bot.app.alerts.incoming import WEB_ADDRESS, SentAlert
from bot.meeting.values import AlertLink, Place

_MARKDOWN = MarkdownIt("js-default")
_RESOLVED = r"resolved|recovered|ok"
# As in "[FIRING:2]", "[OK]" and "Triggered:", with any emoji before it.
_STATUS = re.compile(
    rf"^(?::[\w+-]+:|[^\w\[])*(?:\[(?P<bracketed>(?:firing|alerting|triggered|{_RESOLVED})\b[^\]]*)\]"
    rf"|(?P<bare>firing|alerting|(?:re-)?triggered|{_RESOLVED}):)\s*",
    re.IGNORECASE,
)
_CRITICAL = re.compile(r"(?i)(?<!\bnon[- ])(?<!\bnot )\bcritical\b")
_SEVERITY = re.compile(r"\bseverity\W{1,6}(\w+)", re.IGNORECASE)


def is_watched(context: ChatContext, place: Place) -> bool:
    """Whether a route watches this channel."""
    return context.project.config.alerts.watching(place.channel_id) is not None


async def take(context: ChatContext, incoming: IncomingMessage) -> bool:
    """Takes the message as an alert, if it is a listed bot's post in a watched channel."""
    route = alerts.watching_route(context.project, incoming.place, incoming.bot_ids)
    if not route or incoming.in_thread:
        return False
    alert = as_alert(incoming.text, incoming.bot_ids[0]).received(context.project.secrets)
    await alerts.receive_post(context.app, route, alert, incoming.id)
    return True


def as_alert(markdown: str, bot: str) -> SentAlert:
    """Its first line, without a status, is what a later post about the same alert has too."""
    tokens = list(_tokens(markdown))
    text = "".join("\n" if "break" in each.type else each.content for each in tokens)
    first, *rest = [line for line in map(str.strip, text.splitlines()) if line] or ["Alert"]
    found = _STATUS.match(first)
    status = (found["bracketed"] or found["bare"]).lower() if found else ""
    title = (first[found.end() :] if found else first) or "".join(rest[:1]) or "Alert"
    labelled = _SEVERITY.search(text)
    severity = labelled[1] if labelled else "".join(_CRITICAL.findall(title)[:1])
    urls = [str(each.attrs["href"]) for each in tokens if each.type == "link_open"]
    return SentAlert(
        identity=f"{bot}:{title}",
        title=title,
        status="resolved" if re.match(_RESOLVED, status) and "firing" not in status else "firing",
        labels={"severity": severity} if severity else {},
        description="\n".join(rest),
        links=[("link", _link(url)) for url in urls if WEB_ADDRESS.fullmatch(url)],
    )


def _link(url: str) -> AlertLink:
    return AlertLink("runbook" if "runbook" in url.lower() else "link", url)


def _tokens(markdown: str) -> Iterator[Token]:
    """The text, links and line breaks of each block."""
    for block in _MARKDOWN.parse(markdown):
        yield from block.children or [block]
        yield Token("hardbreak", "br", 0)
