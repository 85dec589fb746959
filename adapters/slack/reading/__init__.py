"""Everything that a Slack message shows, as Markdown.

`message` splits a message into what was typed and the rest. It draws on `attachments`, `layout`,
`controls`, `rich_text` and `mrkdwn`, which note on a `context` whatever is not text.
"""

from adapters.slack.reading.message import RenderedMessage, has_mention, read

__all__ = ["RenderedMessage", "has_mention", "read"]
