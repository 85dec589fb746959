"""Fits lines into a card, which is one message however much there is to say."""

from collections.abc import Iterable

from adapters.chat.markdown.escape import brief

# What a card may hold. Of Discord's 2,000, the rest is for 15 pings.
CARD_SIZE = 1630


def size(text: str) -> int:
    """A text's length in UTF-16 units, the strictest way that a platform counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def within(text: str, room: int) -> str:
    """The start of a text as `literal` writes it, no larger than `room` once it is escaped."""
    length = room
    while size(line := brief(text, length)) > room and length > 1:
        length = length * 3 // 4
    return line


def first_that_fit(parts: Iterable[str], room: int, gap: int = 1) -> list[str]:
    """The first parts, as many as fit with `gap` characters after each."""
    kept = []
    for part in parts:
        if (room := room - size(part) - gap) < 0:
            break
        kept.append(part)
    return kept
