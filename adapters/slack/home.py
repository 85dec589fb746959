"""The Home tab: a person's inbox, recent decisions and spend."""

from adapters.chat import listings
from adapters.chat.context import ChatContext, OutsiderError
from adapters.chat.listings import DETAIL_CHARACTERS, MOST_LINES, Line
from adapters.slack.api import SlackApi
from adapters.slack.blocks import Json
from adapters.slack.errors import translated
from bot.app import lookups
from bot.app.permissions import Visibility
from bot.app.usage import UsageReport
from bot.meeting.values import Person, Place
from bot.text import shorten

RECENT = 5


async def publish(api: SlackApi, context: ChatContext, person: Person, direct: Place) -> None:
    """Draws a person's Home tab afresh. `direct` is their direct message with us."""
    if (membership := await context.membership(person, direct)) == "outsider":
        blocks = [_text(str(OutsiderError()))]
    else:
        blocks = await _blocks(context, Visibility(context.caller(person, direct, membership)))
    with translated():
        view = {"type": "home", "blocks": blocks}
        await api.client.views_publish(user_id=person.id.removeprefix("slack:"), view=view)


async def _blocks(context: ChatContext, visible: Visibility) -> list[Json]:
    app, me = context.app, visible.caller.person.id
    sections = await listings.inbox(context, visible)
    recent = await lookups.recent_minutes(app, visible, RECENT)
    sections["Recent decisions"] = [listings.of_minutes(context, record) for record in recent]
    blocks = []
    for heading, lines in sections.items():
        blocks += [_heading(heading), _list(lines[:MOST_LINES]) if lines else _text("Nothing.")]
        blocks += [_text(f"And {len(lines) - MOST_LINES:,} more.")] if lines[MOST_LINES:] else []
    spend = (await UsageReport.now(app)).against(
        f"person:{me}", app.project.config.caps.of_person(me)
    )
    return [*blocks, _heading("Your spend"), _text(spend)]


def _heading(text: str) -> Json:
    return {"type": "header", "text": {"type": "plain_text", "text": text}}


def _text(text: str) -> Json:
    return {"type": "section", "text": {"type": "plain_text", "text": text}}


def _list(lines: list[Line]) -> Json:
    """Rich text is never parsed, so nothing in it has to be escaped."""
    items = [{"type": "rich_text_section", "elements": _elements(line)} for line in lines]
    bullets = {"type": "rich_text_list", "style": "bullet", "elements": items}
    return {"type": "rich_text", "elements": [bullets]}


def _elements(line: Line) -> list[Json]:
    title = {"type": "link", "url": line.url} if line.url else {"type": "text"}
    detail = {"type": "text", "text": f" · {shorten(line.detail, DETAIL_CHARACTERS)}"}
    return [title | {"text": shorten(line.title, 100)}, detail]
