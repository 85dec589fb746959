"""Marks a reply against the expected answer, and takes the baseline's vote among replies."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.final_answers import ASCII_PUNCTUATION, final, is_number, plain_number
from bot.text import UNSPACED, normalize, terms


def is_right(reply: str, expected: str, question: str = "") -> bool:
    """Check whether the reply's final answer matches the expected one."""
    given = final(reply, expected, question)
    if is_number(expected):
        return given == plain_number(expected)
    wanted = normalize(expected).translate(ASCII_PUNCTUATION).rstrip(".。!") or expected
    spaced = rf"[^\W_{UNSPACED}]"
    alone = rf"(?<!not )(?<!不)(?<!不是)(?<!{spaced}){re.escape(wanted)}(?!{spaced})"
    return bool(re.search(alone, normalize(given)))


def vote(replies: Sequence[str], expected: str | None = None, question: str = "") -> str:
    """Return the first reply with the most common answer. Shared words break a tie."""
    finals = [final(reply, expected, question) for reply in replies]
    counts = Counter(normalize(each) for each in finals if each)
    nearness = {}
    if not (expected and is_number(expected)):
        words = {each: set(terms(each)) for each in counts}
        nearness = {
            each: sum(_overlap(own, words[other]) * count for other, count in counts.items())
            for each, own in words.items()
        }
    support = [(counts[normalize(each)], nearness.get(normalize(each), 0)) for each in finals]
    return replies[support.index(max(support))]


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
