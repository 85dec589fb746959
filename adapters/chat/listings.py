"""Lists of links to meetings, which a command's answer and a platform's home page both show."""

from dataclasses import dataclass

from adapters.chat.context import ChatContext
from adapters.chat.delivery.receipt import Receipt
from adapters.chat.markdown import brief, titled_link
from bot.app import Log, lookups
from bot.app.lookups import MinutesRecord, OpenAction
from bot.app.permissions import Visibility
from bot.dates import day
from bot.meeting.results.actions import standing
from bot.meeting.waits.request import Request
from bot.text import shorten
from bot.translation import ENGLISH

MOST_LINES = 25
DETAIL_CHARACTERS = 300


@dataclass(frozen=True)
class Line:
    """One entry, in plain text. Its title is the link."""

    title: str
    url: str
    detail: str


def markdown(lines: list[Line], most: int = MOST_LINES) -> list[str]:
    """The first lines as items of a list, and how many more there are."""
    items = [
        f"- {titled_link(line.title, line.url)} · {brief(line.detail, DETAIL_CHARACTERS)}"
        for line in lines[:most]
    ]
    return [*items, f"\nAnd {len(lines) - most:,} more."] if lines[most:] else items


def url_of(context: ChatContext, log: Log, message: str = "") -> str:
    """The address of a meeting's thread, or of a message in it. Empty if it has none yet."""
    place = log.state.place
    message = message or place.thread or log.entries[0].once or ""
    return context.platform.link(place, message) if message else ""


def of_minutes(context: ChatContext, record: MinutesRecord) -> Line:
    """A meeting's topic, its date and its decision."""
    date = day(record.time, context.project.config.time_zone)
    url = context.platform.link(record.place, record.message) if record.message else ""
    return Line(record.topic, url, f"{date} · {record.summary} · {record.conversation}")


def of_action(context: ChatContext, found: OpenAction) -> Line:
    """An action, where it stands, and the meeting that it comes from."""
    detail = f"{standing(found.action, ENGLISH)} · from: {shorten(found.minutes.topic, 60)}"
    return Line(found.action.text, of_minutes(context, found.minutes).url, detail)


async def inbox(context: ChatContext, visible: Visibility) -> dict[str, list[Line]]:
    """What waits for a person in every channel, under its headings."""
    waiting = await lookups.waiting_for(context.app, visible)
    actions = await lookups.open_actions(context.app, visible, None)
    return {
        "Waiting for you": [await _of_request(context, *each) for each in waiting],
        "Your actions": [of_action(context, each) for each in actions],
    }


async def _of_request(context: ChatContext, log: Log, request: Request) -> Line:
    card = (await Receipt.load(context.app, log.id)).cards.get(request.key)
    url = url_of(context, log, card.message if card else "")
    what = request.status or "waiting for someone to check a write"
    return Line(log.state.start.topic, url, f"{what}: {request.tool}" if request.tool else what)
