"""The words by which minutes are found, in English and Chinese. Other languages keep them all."""

import re
from functools import cache
from itertools import islice
from pathlib import Path

import tantivy

from bot.llm.tokens import encoding
from bot.text import UNSPACED, terms

# Words of any sentence, of asking about a meeting, and of the minutes' own headings.
STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
_CHINESE_STOP_WORDS = re.compile(
    "我们|你们|他们|大家|团队|是否|要不要|是不是|应该|可以|需要|什么|怎么|如何|为什么|哪个|哪些|这个|那个|关于|之前"
    "|以前|上周|上次|昨天|今天|现在|决定|讨论|会议|结论|理由|异议|发言|问题|使用|还是|或者|以及|一个|一下|[的了吗呢吧请和是在把给]"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
LONGEST = 40
EVERYDAY_RANK = 12_000


def keywords(text: str, most: int) -> dict[str, str]:
    """The stems of a text's first keywords, each with the word as it was written."""
    found: dict[str, str] = {}
    for word in terms(_CHINESE_STOP_WORDS.sub(" ", text)):
        is_small_number = word.isdigit() and len(word) < 3
        if not (word in STOP_WORDS or is_small_number or len(word) > LONGEST):
            found.setdefault("".join(_stemmer().analyze(word)), word)
    return dict(islice(found.items(), most))


def is_distinctive(word: str) -> bool:
    """Whether a word is a name or a technical term, and no everyday word.

    The tokenizer's vocabulary is in order of frequency, and so serves as a list of common words.
    """
    if word.isdigit() or _UNSPACED.match(word):
        return False
    first, *rest = encoding().encode_ordinary(f" {word}")
    return bool(rest) or first > EVERYDAY_RANK


@cache
def _stemmer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    return (
        builder.filter(tantivy.Filter.ascii_fold())
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )
