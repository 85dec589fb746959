"""Slack's own markup, and its text objects."""

import re

from adapters.slack.blocks import Json
from adapters.slack.reading.render_context import RenderContext

_TOKEN = re.compile(r"<([^<>\s][^<>]*)>|&(amp|lt|gt);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">"}
_EMPHASIS = re.compile(
    r"```.*?```|`[^`\n]+`|<[^<>]+>"
    r"|(?<![\w*~])([*~])(?![\s*~])[^\n]{1,500}?(?<![\s*~])\1(?![\w*~])",
    re.DOTALL,
)


def text_object(context: RenderContext, text: Json | str | None) -> str:
    """A `mrkdwn`, `plain_text` or `raw_text` object, or a bare string."""
    if not isinstance(text, dict):
        return text or ""
    if text.get("type") == "mrkdwn":
        return mrkdwn(context, text.get("text", ""))
    return _unescaped(text.get("text", ""))


def mrkdwn(context: RenderContext, text: str) -> str:
    """Markup as Markdown, in which bold and strikethrough take two marks."""
    doubled = _EMPHASIS.sub(lambda run: f"{run[1] or ''}{run[0]}{run[1] or ''}", text)
    return as_typed(context, doubled)


def as_typed(context: RenderContext, text: str) -> str:
    """Undoes only what Slack does to typed text: its escapes, links and ids."""
    return _TOKEN.sub(lambda t: _token(context, t[1]) if t[1] else _ENTITIES[t[2]], text)


def _token(context: RenderContext, token: str) -> str:
    target, _, label = _unescaped(token).partition("|")
    if target.startswith("@"):
        return context.mention(target[1:], label)
    if target.startswith("#"):
        return context.channel(target[1:], label)
    if target.startswith("!subteam^"):
        return context.mention(target.partition("^")[2], label)
    if target in ("!here", "!channel", "!everyone", "!group"):
        return context.mention("", target[1:])
    if target.startswith("!"):  # such as a date
        return label or target[1:]
    return context.link(target, label) if ":" in target else f"<{_unescaped(token)}>"


def _unescaped(text: str) -> str:
    """Slack has only three entities, so `&copy=1` in an address stays."""
    return re.sub(r"&(amp|lt|gt);", lambda entity: _ENTITIES[entity[1]], text)
