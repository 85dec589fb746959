"""Alerts in a thread: a few in full, and many by name and count, with a file of them all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from adapters.chat.markdown import MessageLimits, code_block, inert, pieces
from adapters.chat.markdown.card_size import CARD_SIZE, first_that_fit, size, within
from adapters.chat.platform import File, Post
from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import in_full, kind_line, kinds
from bot.meeting.state import State
from bot.meeting.values import Alert
from bot.translation import Translator

STATUSES = {"firing": "🔥 Firing", "repeated": "🔥 Still firing", "resolved": "✅ Resolved"}
LINKS = {
    "runbook": "Runbook",
    "source": "Source",
    "dashboard": "Dashboard",
    "panel": "Panel",
    "silence": "Silence",
    "link": "Link",
}
IN_FULL = 3  # in one piece of news
KINDS_ON_CARD, KINDS_IN_A_LIST = 4, 150
ROOM_ON_CARD = 800


def alert_posts(
    state: State, event: e.Alerted | e.AlertsRepeated, limits: MessageLimits, tr: Translator
) -> Iterator[Post]:
    """The posts for news of alerts. What an incident's card shows in full gets none."""
    opened = state.incident.opened
    ping = opened.responders if opened and event.page else ()
    if isinstance(event, e.AlertsRepeated):
        more = f" (+{event.count - 1:,})" if event.count > 1 else ""
        yield Post(f"{tr(STATUSES['repeated'])}: {within(event.title, 400)}{more}", ping=ping)
        return
    alerts, is_first = event.alerts, bool(opened and opened.time == event.time)
    if opened and state.incident.resolved_at != event.time:  # until all have, the card is enough
        alerts = tuple(alert for alert in alerts if alert.is_firing)
    if is_first and len(alerts) == 1 and (_is_a_post(state) or _fits_on_card(alerts[0], tr)):
        return
    is_many = len(alerts) > IN_FULL or event.listed
    if not is_many:
        text = "\n\n".join(f"{_headline([each], tr)}\n{_body(each, tr)}" for each in alerts)
    elif is_first and len(kinds(alerts)) <= KINDS_ON_CARD:
        text = ""
    else:
        text = _by_kind(alerts, KINDS_IN_A_LIST if event.listed else 10, tr)
    for index, part in enumerate(
        pieces(text, replace(limits, chars=CARD_SIZE) if ping else limits)
    ):
        yield Post(part, ping=() if index else ping)
    if len(fired := [alert for alert in alerts if alert.is_firing]) > IN_FULL:
        file = File("alerts.txt", "\n\n".join(map(in_full, fired)).encode())
        yield Post(tr("All {count:,} alerts in full:", count=len(fired)), file=file)


def card_lines(state: State, tr: Translator) -> list[str]:
    """What an incident's card says of its alerts: one with its details, or several by name."""
    firing, known = state.incident.firing, list(state.incident.alerts.values())
    if len(known) > 1:
        found = kinds(firing or known)
        lines = [
            f"- {_named(same)}{_links(same[0], tr, 300, ' · ')}" for same in found[:KINDS_ON_CARD]
        ]
        lines = first_that_fit(lines, ROOM_ON_CARD - 40)
        return ["", *lines, *_others(found[len(lines) :], tr), ""]
    if firing and not _is_a_post(state) and _fits_on_card(firing[0], tr):
        return [_body(firing[0], tr)]
    return [links] if (links := _links(known[0], tr, ROOM_ON_CARD)) else []


def _is_a_post(state: State) -> bool:
    """Whether a bot's post, above the thread, already shows the first alert."""
    return bool(state.start.place.thread)


def _fits_on_card(alert: Alert, tr: Translator) -> bool:
    return size(_body(alert, tr)) <= ROOM_ON_CARD


def _body(alert: Alert, tr: Translator) -> str:
    if alert.status != "firing":
        return ""
    facts = "\n".join(filter(None, [alert.values, alert.details]))
    return "\n".join(filter(None, [facts and code_block(facts), _links(alert, tr)]))


def _by_kind(alerts: Sequence[Alert], most: int, tr: Translator) -> str:
    found = [same for status in STATUSES for same in kinds(a for a in alerts if a.status == status)]
    lines = []
    for same in found[:most]:
        line, first = f"- {_headline(same, tr)}", same[0]
        if first.status == "firing" and first.details and len(alerts) <= IN_FULL:
            line += f" · {within(first.details, 200)}"
        lines.append(line + _links(first, tr, 500, " · "))
    return "\n".join([*lines, *_others(found[most:], tr)])


def _others(found: list[list[Alert]], tr: Translator) -> list[str]:
    return [tr("- and {count:,} more", count=sum(map(len, found)))] if found else []


def _headline(same: Sequence[Alert], tr: Translator) -> str:
    return f"{tr(STATUSES[same[0].status])}: {_named(same)}"


def _named(same: Sequence[Alert]) -> str:
    """One alert by its title, and several of one kind by their name."""
    return within(kind_line(same if len(same) > 1 else [replace(same[0], name="")], 200), 250)


def _links(alert: Alert, tr: Translator, room: int = 100_000, lead_in: str = "") -> str:
    links = (
        inert(f"[{tr(LINKS[link.kind])}]({link.url.translate(_BRACKETS)})") for link in alert.links
    )
    shown = first_that_fit((link for link in links if size(link) < room), room, gap=3)
    return lead_in + " · ".join(shown) if shown else ""


_BRACKETS = {ord(each): f"%{ord(each):X}" for each in "()[]"}  # they would end a Markdown link
