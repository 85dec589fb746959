"""Finds the final answer in a reply, marks it, and takes a vote among replies."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from bot.text import UNSPACED, normalize, terms

# "Answer:" is preferred to "the answer is". "Her answer is right" matches neither.
MARKS = [
    re.compile(rf"(?:{mark})[*_\s]*", re.IGNORECASE)
    for mark in (
        r"(?:\banswer|答案)[*_]*:",
        r"\banswer is\b(?! (?:not|(?:in)?correct|right|wrong)\b):?|答案[是为](?!正确|对的|错):?",
    )
]
NUMBER = re.compile(
    r"(?:(?<![A-Za-z\d)])-[$€£¥]?)?(?<![A-Za-z\d])"
    r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
)
CHOICE = re.compile(r"(?<![A-Za-z'])(?:[B-HJ]|[AI](?! [a-z])|A(?= is\b))(?![A-Za-z'])")
# A number and then its reasons, as in "80 cups (84 less 4)". Not a sum, as in "2 x (3 + 4)".
EXPLAINED = re.compile(
    rf"[$€£¥]?((?>{NUMBER.pattern}))(?! ?[x*] ?\()(?:[^\W\d]|[ *%])*?(?:[(,;.。]|because|since)"
)
ASCII_PUNCTUATION = str.maketrans("‘’“”\u2010\u2013\u2212", "''\"\"---")


def final(reply: str, expected: str | None = None) -> str:
    """Extract the final answer from a reply.

    `expected` only tells which kind to look for: a number, the letter of a choice, or words.
    """
    text = unicodedata.normalize("NFKC", reply).translate(ASCII_PUNCTUATION)
    marked = _marked(text)
    text = marked or text
    if expected and is_number(expected):
        if explained := EXPLAINED.match(marked):
            return plain_number(explained[1])
        numbers = NUMBER.findall(text.rpartition("=")[2]) or NUMBER.findall(text)
        return plain_number(numbers[0 if marked else -1]) if numbers else ""
    if expected and re.fullmatch("[A-Ja-j]", expected):
        letters = CHOICE.findall(text if len(text) > 3 else text.upper())
        return letters[0 if marked else -1] if letters else ""
    return " ".join(text.split()).strip(" *_`.。!")


def is_right(reply: str, expected: str) -> bool:
    """Check whether the reply's final answer matches the expected one."""
    given = final(reply, expected)
    if is_number(expected):
        return given == plain_number(expected)
    wanted = normalize(expected).translate(ASCII_PUNCTUATION).rstrip(".。!") or expected
    spaced = rf"[^\W_{UNSPACED}]"
    alone = rf"(?<!not )(?<!不)(?<!不是)(?<!{spaced}){re.escape(wanted)}(?!{spaced})"
    return bool(re.search(alone, normalize(given)))


def vote(replies: Sequence[str], expected: str | None = None) -> str:
    """Return the first reply with the most common answer. Shared words break a tie."""
    finals = [final(reply, expected) for reply in replies]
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


def is_number(text: str) -> bool:
    """Check whether the whole text is one number, with nothing around it."""
    return bool(NUMBER.fullmatch(text))


def plain_number(written: str) -> str:
    """Write a number without commas, currency signs or needless zeros."""
    return f"{Decimal(re.sub('[,$€£¥]', '', written)).normalize() + 0:f}"


def _marked(text: str) -> str:
    """Return the first line of text after the last "Answer:" mark, or "" if there is none."""
    for mark in MARKS:
        for found in reversed(list(mark.finditer(text))):
            for line in text[found.end() :].splitlines():
                if any(map(str.isalnum, line)):
                    return line.strip()
    return ""


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
