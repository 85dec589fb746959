"""Only web and mail links stay links. Code is spared, because people copy it."""

import re

from adapters.chat.markdown.mentions import BREAK, without_mentions
from bot.markdown import sub_outside_code

_SAFE = r"(?:https?://|mailto:)"
# A match of either pattern ends where the break goes.
_DEFINITION = re.compile(r"(?<![^\r\n])[ \t>*+\d.)-]*\[(?:\\.|[^\[\]\\])*+\](?=:)", re.DOTALL)
_UNSAFE = re.compile(
    rf"\](?=\((?! *<?{_SAFE}))"  # [x](file:y)
    r"|!(?=\[)"  # ![x](y)
    rf"|<(?!{_SAFE})(?=[a-z][a-z0-9+.-]{{1,31}}:|(?:a|img)\s)"  # <file:y> and <img src=y>
    r"|(?<![a-z0-9+./=-])[a-z][a-z0-9+.-]*+(?<!http)(?<!https):(?=//)",  # file://y
    re.IGNORECASE,
)
_BROKEN_IMAGE = re.compile(rf"(?<![!\\{BREAK}])!{BREAK}\[([^\[\]]*)\](?=\({_SAFE})", re.IGNORECASE)


def inert(text: str) -> str:
    """The text with nothing that pings, fetches, or links other than to the web or to mail."""
    text = without_mentions(text)
    if not any(sign in text for sign in ("[", "]", "<", "://")):  # every pattern needs one
        return text
    # Every link definition becomes a visible footnote: Discord has no reference links, and on
    # Slack a definition would vanish if it fell in another message than its link.
    text = sub_outside_code(_DEFINITION, _with_break, text, spare_inline_code=False)
    text = sub_outside_code(_UNSAFE, _with_break, text)
    return _BROKEN_IMAGE.sub(lambda image: f"[{image[1] or 'image'}]", text)


def _with_break(found: re.Match[str]) -> str:
    return found[0] + BREAK
