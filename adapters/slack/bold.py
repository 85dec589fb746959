"""Makes bold work in text that has no spaces between its words.

In CommonMark, `**注意。**先` is not bold: a `**` between punctuation and a letter closes nothing.
A zero-width space on its inner side cures that.
"""

import re
import unicodedata

from markdown_it import MarkdownIt

from adapters.chat.markdown.mentions import BREAK

MOST_CHARS = 12_000  # in a `markdown` block

_PARSER = MarkdownIt("js-default").disable("inline")
_VERBATIM = re.compile(
    r"\\.|(?<!`)(`+)(?!`)(?:(?!\n\n).)+?(?<!`)\1(?!`)|https?://[!#-)+-~]+", re.DOTALL
)
_BOLD = re.compile(r"(?<!\*)\*\*([^\s*](?:[^*\n]*[^\s*])?)\*\*(?!\*)")


def with_working_bold(text: str) -> str:
    """The Markdown with a zero-width space wherever bold needs one. Code stays as it is."""
    if "**" not in text or text.isascii():
        return text
    gaps = []
    for bold in _BOLD.finditer(_masked(text)):
        start, end = bold.span(1)
        if _is_stuck(text[start], text[: start - 2][-1:]):
            gaps.append(start)
        if _is_stuck(text[end - 1], text[end + 2 : end + 3]) and not bold[1].endswith("\1"):
            gaps.append(end)
    if len(text) + len(gaps) > MOST_CHARS:
        return text
    return BREAK.join(text[a:b] for a, b in zip([0, *gaps], [*gaps, None], strict=True))


def _masked(text: str) -> str:
    """The text at the same length, with NUL for code and escapes, and \\1 for addresses."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
    for token in _PARSER.parse(text):
        if token.type in ("fence", "code_block") and token.map:
            for number in range(*token.map):
                lines[number] = "\n" * len(lines[number])
    return _VERBATIM.sub(
        lambda found: ("\1" if found[0][0] == "h" else "\0") * len(found[0]), "".join(lines)
    )


def _is_stuck(inner: str, outer: str) -> bool:
    is_punctuation = unicodedata.category(inner)[0] in "PS"
    return is_punctuation and outer.isalnum() and not (inner + outer).isascii()
