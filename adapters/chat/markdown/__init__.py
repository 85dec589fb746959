"""Untrusted Markdown, made harmless and cut to fit a Slack or Discord message."""

from adapters.chat.markdown.escape import brief, code_block, literal, titled_link
from adapters.chat.markdown.links import inert
from adapters.chat.markdown.split import MessageLimits, pieces

__all__ = ["MessageLimits", "brief", "code_block", "inert", "literal", "pieces", "titled_link"]
