"""A whole message: what its author typed, and all else that it shows."""

import itertools
import json
import re
from dataclasses import dataclass

from adapters.slack.blocks import Json
from adapters.slack.directory import Directory
from adapters.slack.reading import layout
from adapters.slack.reading.attachments import attachments, is_message
from adapters.slack.reading.mrkdwn import as_typed, mrkdwn
from adapters.slack.reading.render_context import REMOVED, RenderContext, joined

TYPED_BLOCKS = ("rich_text", "section", "markdown")


@dataclass(frozen=True)
class RenderedMessage:
    """A message as Markdown."""

    text: str  # what a person typed, or all of an app's message
    words: str  # the same without any mention
    more: str
    files: tuple[Json, ...]
    left_out: tuple[str, ...]
    lacks_preview: bool  # it links to a message that Slack does not show yet


async def read(
    directory: Directory, message: Json, *, by_app: bool = False, without: str = ""
) -> RenderedMessage:
    """Renders a message, with names for its ids. Mentions of the user `without` are taken out."""
    draft = RenderContext(without=without)
    _render(draft, message, by_app)
    names = await directory.names(draft.ids)
    return render(message, names, by_app=by_app, without=without)


def render(
    message: Json, names: dict[str, str], *, by_app: bool, without: str = ""
) -> RenderedMessage:
    """Renders a message with the names that are known."""
    context = RenderContext(names, without)
    text, more, unseen = _render(context, message, by_app)
    words, _, _ = _render(RenderContext(names, without_mentions=True), message, by_app)
    context.left_out += (
        f"I did not read {link}, as Slack shows no preview of it here. Forward that message."
        for link in unseen
    )
    return RenderedMessage(
        text, words, more, tuple(context.files), tuple(context.left_out), bool(unseen)
    )


def has_mention(message: Json, user: str) -> bool:
    """Whether the author mentions a user. A mention in a forward or a preview is someone else's."""
    own = [a for a in message.get("attachments") or [] if not (is_message(a) or "from_url" in a)]
    parts = [message.get("text"), message.get("blocks"), own if "bot_id" in message else []]
    return bool(re.search(rf'<@{user}[|>]|(?<!\\)"user_id": "{user}"', json.dumps(parts)))


def _render(context: RenderContext, message: Json, by_app: bool) -> tuple[str, str, list[str]]:
    """Returns the text, the rest, and the links to messages that have no preview."""
    blocks = message.get("blocks") or []
    typed = list(itertools.takewhile(lambda b: by_app or b.get("type") in TYPED_BLOCKS, blocks))
    # Slack shows `text` only if there are no blocks.
    text = layout.blocks(context, typed)
    text = text or (mrkdwn if by_app else as_typed)(context, message.get("text") or "")
    links = {} if by_app else dict(context.links)
    if not by_app:
        context.without = ""  # the rest is other people's words
    rest = [layout.blocks(context, blocks[len(typed) :]), attachments(context, message)]
    more = joined([*rest, joined(map(context.file, message.get("files") or []))], "\n\n")
    if by_app:
        text, more = joined([text, more], "\n\n"), ""
    unseen = [link for key, link in links.items() if key not in context.previews]
    return _tidy(text), _tidy(more), unseen


def _tidy(text: str) -> str:
    return re.sub(f"{REMOVED}[,:，：]?", "", text).strip()
