"""Where to cut a run of text that is too long."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator

from adapters.chat.markdown.mentions import URL

Fits = Callable[[str], bool]

_JOINER = "\u200d"
_ACCENT = "\u0301"
_SENTENCE_END = re.compile(r"[.!?][\"')”’]* +|[。！？；…]+[”’」』）]*")
_SPACE = re.compile(r"[ \t，、]+")
_UNBROKEN = re.compile(
    r"\[[^\[\]\n]*\]\((?:[^()\n]|\([^()\n]*\))*+\)"
    rf"|<?{URL.pattern}>?"
    r"|`[^`\n]+`|\*\*[^*\n]+\*\*|\\\S|&#?\w+;"
    r"|[\U0001f1e6-\U0001f1ff]{2}"  # a flag
    r"|.[\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f\u1160-\u11ff]+"  # skin tones, tags, jamo
)


def cut(text: str, fits: Fits) -> Iterator[str]:
    """Cuts text into slices that fit, each at the best boundary. No character is lost."""
    if fits(text):
        yield text
        return
    # Disguised as one letter with many accents, a link or a span offers no place to cut.
    masked = _UNBROKEN.sub(
        lambda span: "x".ljust(len(span[0]), _ACCENT) if fits(span[0]) else span[0], text
    )
    start = 0
    while start < len(text):
        end = _reach(text, start, fits)
        if end < len(text):
            end = _boundary(masked, start, end)
        yield text[start:end]
        start = end


def _reach(text: str, start: int, fits: Fits) -> int:
    """The furthest end that fits. Doubling first keeps the cost in step with the slice."""
    length = 2
    while start + length < len(text) and fits(text[start : start + length]):
        length *= 2
    ends = range(start + 2, min(start + length, len(text)) + 1)
    return start + 1 + bisect_left(ends, True, key=lambda end: not fits(text[start:end]))


def _boundary(text: str, start: int, end: int) -> int:
    if (newline := text.rfind("\n", start, end)) >= 0:
        return newline + 1
    for pattern in (_SENTENCE_END, _SPACE):
        # One in the first half would waste most of a message.
        if found := list(pattern.finditer(text, (start + end) // 2, end)):
            return found[-1].end()
    return next((at for at in range(end, start, -1) if _starts_grapheme(text, at)), end)


def _starts_grapheme(text: str, at: int) -> bool:
    return _JOINER not in text[at - 1 : at + 1] and unicodedata.category(text[at])[0] != "M"
