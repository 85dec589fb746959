"""Only web and mail links stay links. Code is spared, because people copy it."""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt

from adapters.chat.markdown.mentions import BREAK, without_mentions

_BLOCKS = MarkdownIt("js-default").disable("inline")
_INLINE = MarkdownIt("js-default")
_MARK = "\ue000"  # private use, so it means nothing to the parser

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
    text = _break_outside(_code_blocks, _DEFINITION, text)
    text = _break_outside(_code, _UNSAFE, text)
    return _BROKEN_IMAGE.sub(lambda image: f"[{image[1] or 'image'}]", text)


def _break_outside(
    code: Callable[[str], Iterator[str]], pattern: re.Pattern[str], text: str
) -> str:
    """Put a break after each match that is not in code.

    The parser gives no offsets within a line, so we number the matches in a copy of the text and
    see which numbers come out in code.
    """
    if not pattern.search(text):
        return text
    numbered = pattern.sub(
        lambda found: f"{found[0]}{_MARK}{found.end()}{_MARK}", text.replace(_MARK, "\ufffd")
    )
    spared = set(re.findall(rf"{_MARK}(\d+){_MARK}", "".join(code(numbered))))
    return pattern.sub(lambda found: found[0] + ("" if str(found.end()) in spared else BREAK), text)


def _code_blocks(text: str) -> Iterator[str]:
    return (token.content for token in _BLOCKS.parse(text) if token.tag == "code")


def _code(text: str) -> Iterator[str]:
    for token in _BLOCKS.parse(text):
        if token.tag == "code":
            yield token.content
        elif "`" in token.content and _MARK in token.content:
            spans = _INLINE.parseInline(token.content)[0].children or []
            yield from (span.content for span in spans if span.tag == "code")
