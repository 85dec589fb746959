"""How a post of ours is recognised in Slack: by its key or, if Slack drops that, by its text."""

import html
import re

from adapters.chat.platform import OwnMessage, Post, digest
from adapters.slack import blocks
from adapters.slack.blocks import Json

_LINK = re.compile(r"<(?![@!])(?:[^<>|]*\|)?([^<>]*)>")
_LABEL = re.compile(r"\|[^<>]*>")
_EMOJI = re.compile(
    r":(?:[a-z][a-z0-9_+-]*|[+-]1|100|1234|8ball|\d[a-z]{2}_place_medal):|[\d#*]\ufe0f?\u20e3|\u2139"
)


def of_post(post: Post, key: str) -> frozenset[str]:
    """The marks that a post will have, one of which survives."""
    if file := post.file:
        return frozenset([key, _file_mark(file.name, len(file.content))])
    return frozenset([key, _text_mark(blocks.content(post)["text"])])


def as_sent(message: Json) -> OwnMessage:
    """A message with its marks. One that can't be ours has none."""
    files = message.get("files", [])
    marks = [_file_mark(file.get("title", ""), file.get("size", 0)) for file in files]
    marks += [file.get("name", "").partition("-")[0] for file in files]  # format 1's uploads
    if key := ((message.get("metadata") or {}).get("event_payload") or {}).get("key"):
        marks.append(str(key))
    elif "bot_id" in message:
        text = message.get("text", "")
        marks += [_text_mark(text), digest(text)]  # older receipts hold the second
    return OwnMessage(message["ts"], frozenset(marks))


def _file_mark(title: str, size: int) -> str:
    """An upload takes no metadata, so it is known by its title and its size."""
    return digest(f"{title}:{size}")


def _text_mark(text: str) -> str:
    """A hash of what stays the same when Slack wraps links and spells out emoji."""
    text = html.unescape(_LABEL.sub(">", _LINK.sub(r"\1", text)))
    kept = (c for c in _EMOJI.sub("", text) if c.isalnum() or (c.isascii() and not c.isspace()))
    return digest("".join(kept))
