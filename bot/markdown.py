"""Changes the prose of a Markdown text, and leaves its code as it is."""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("js-default").disable("inline")
_INLINE = MarkdownIt("js-default")
_MARK = "\ue000"  # private use, so it means nothing to the parser

_NOT_EMPHASIS = re.compile(
    r"(?P<url>://[^\s<>`]+)"
    r"|(?<=[A-Za-z\d)\]%])(?:\*(?=[A-Za-z\d($])|\*\*(?=\d))"  # 2*3 and x**2
    r"|(?<![\w\\])__[a-z][a-z\d]*(?:_[a-z\d]+)*__(?!\w)"  # __init__
)


def with_literal_signs(text: str) -> str:
    """Escapes the signs of `2*3*4` and `__init__`, which Markdown would drop as emphasis."""
    return sub_outside_code(_NOT_EMPHASIS, _escaped, text)


def sub_outside_code(
    pattern: re.Pattern[str],
    replacement: Callable[[re.Match[str]], str],
    text: str,
    *,
    spare_inline_code: bool = True,
) -> str:
    """Replaces each match that does not end in code.

    The parser gives no offsets within a line, so we number the matches in a copy of the text and
    see which numbers come out in code.
    """
    if not pattern.search(text):
        return text
    numbered = pattern.sub(
        lambda found: f"{found[0]}{_MARK}{found.end()}{_MARK}", text.replace(_MARK, "\ufffd")
    )
    code = "".join(_code(numbered, inline=spare_inline_code))
    spared = set(re.findall(rf"{_MARK}(\d+){_MARK}", code))
    return pattern.sub(
        lambda found: found[0] if str(found.end()) in spared else replacement(found), text
    )


def _escaped(found: re.Match[str]) -> str:
    return found["url"] or found[0].replace("*", r"\*").replace("__", r"\_\_")


def _code(text: str, *, inline: bool) -> Iterator[str]:
    for token in _BLOCKS.parse(text):
        if token.tag == "code":
            yield token.content
        elif inline and "`" in token.content and _MARK in token.content:
            spans = _INLINE.parseInline(token.content)[0].children or []
            yield from (span.content for span in spans if span.tag == "code")
