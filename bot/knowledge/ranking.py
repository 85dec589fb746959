"""Puts passages in order by their words and their meaning together."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from bot.knowledge.word_index import STOP_WORDS, WordIndex
from bot.meeting.values import Passage
from bot.text import UNSPACED, normalize

CANDIDATES = 100  # from each kind of search
MEANING_WEIGHT = 0.7
MOST_NAMES, RARE = 10, 20  # a name counts if at most RARE passages have its words
TOKEN = re.compile(rf"[^\W{UNSPACED}]+(?:[-./:][^\W{UNSPACED}]+)*")

Scores = Mapping[Passage, float]


def ranked(query: str, words: WordIndex, by_meaning: Scores, count: int) -> list[Passage]:
    """The best passages. Those that have a name from the query may take the first half."""
    by_words = words.best(query, CANDIDATES if by_meaning else count)
    most = max(by_words.values(), default=1)
    top, bottom = max(by_meaning.values(), default=0), min(by_meaning.values(), default=0)

    def order(passage: Passage) -> tuple[float, str, int]:
        meaning = (by_meaning.get(passage, bottom) - bottom) / ((top - bottom) or 1)
        score = MEANING_WEIGHT * meaning + (1 - MEANING_WEIGHT) * by_words.get(passage, 0) / most
        return -score, passage.document, passage.number

    exact = sorted(set(_with_names(query, words)), key=order) if by_meaning else []
    others = sorted({*by_words, *by_meaning}, key=order)
    return list(dict.fromkeys([*exact[: (count + 1) // 2], *others]))[:count]


def _with_names(query: str, words: WordIndex) -> Iterator[Passage]:
    """A model can't tell ERR-4012 from ERR-4013, and does not know a team's own names."""
    for name in islice(dict.fromkeys(_names(query)), MOST_NAMES):
        whole = re.compile(rf"(?<![a-z\d_]){re.escape(normalize(name))}(?![a-z\d_])")
        candidates = words.with_all(name, CANDIDATES)
        found = [each for each in candidates if whole.search(normalize(each.text))]
        yield from found if len(found) <= RARE else ()


def _names(query: str) -> Iterator[str]:
    """Codes, identifiers, capitalised words inside a sentence, or a query's only word."""
    tokens = [each for each in TOKEN.finditer(query) if each[0].lower() not in STOP_WORDS]
    for token in tokens:
        word, is_inside = token[0], re.search(r"[^\s.?!:] *\Z", query[: token.start()][-20:])
        is_code = re.search(r"[\d_./:-]|.[A-Z]", word)
        if len(word) > 2 and (is_code or (is_inside and word[0].isupper()) or len(tokens) == 1):
            yield word
