"""What a mention's words show, in English and Chinese: a question, or a wish to try again."""

import re

from bot.text import normalize

_START = r"(?:^|[.!,;:，。] ?)(?:(?:but|and|so|wait|hm+|ok|okay|please|pls|hey) )*"
_OPEN_QUESTION = re.compile(
    rf"{_START}(?:why|what|how|which|who|when|where|explain)\b|为什么|为何|什么|怎么|如何|哪|解释"
)
_QUESTION = re.compile(
    rf"\?|{_START}(?:(?:is|are|was|were|does|did|has|can|could|will|would|should|shall|any)\b"
    r"|(?:do|have) (?:we|you|i|they)\b|(?:tell|show|check|look|compare|confirm)\b)"
    r"|吗|呢|是否|是不是|有没有|会不会|能不能|查一下|看一下"
)
_AGAIN = re.compile(
    r"\b(?:again|retry|after all|anyway|go ahead|do it|run it|same)\b|再|重试|还是|执行吧"
)


def asks_something(text: str) -> bool:
    """Whether a mention wants an answer."""
    return is_open_question(text) or bool(_QUESTION.search(normalize(text)))


def is_open_question(text: str) -> bool:
    """Whether a mention asks why, what or how, and so asks for nothing to be done."""
    return bool(_OPEN_QUESTION.search(normalize(text)))


def asks_again(text: str) -> bool:
    """Whether a mention has words such as "again" or "after all"."""
    return bool(_AGAIN.search(normalize(text)))
