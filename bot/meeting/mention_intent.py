"""What a mention's words show, in English and Chinese: a question, or a wish for action.

A wrong guess runs nothing. At worst a card is shown, or a person has to ask more plainly.
"""

import re

from bot.text import normalize

_START = r"(?:^|[.!,;:，。] ?)(?:(?:but|and|so|wait|hm+|ok|okay|please|pls|hey) )*"
_QUESTION = re.compile(
    rf"\?|{_START}(?:(?:why|what|how|which|who|when|where|explain)\b"
    r"|(?:is|are|was|were|does|did|has|can|could|will|would|should|shall|any)\b"
    r"|(?:do|have) (?:we|you|i|they)\b|(?:tell|show|check|look|compare|confirm)\b)"
    r"|为什么|为何|什么|怎么|如何|哪|解释|吗|呢|是否|是不是|有没有|会不会|能不能|查一下|看一下"
)
_CLAUSE = re.compile(r"(?:[^.!?,;。]|\.(?=\d))+\??")
_NO_WISH = re.compile(
    r"\b(?:no|not|never|dont|stop|enough|why|thanks?|thx)\b|n['’]t\b|不要|别(?!的)|不用|停|为什么|为何|谢"
)
_WISH_IN_A_QUESTION = re.compile(
    r"\b(?:try|propose|suggest|else|other|another|next|about|now"
    r"|(?:can|could|will|would|should|shall) (?:you|we))\b|试|建议|办法|怎么办|能不能|可以"
)
_AGAIN = re.compile(
    r"\b(?:(?:try|propose|ask)(?: it| that| me)? again|retry|after all|anyway|go ahead"
    r"|(?:do|run) (?:it|that))\b|再试|重试|还是|执行吧"
)


def addressed(text: str) -> tuple[str, str]:
    """The name before a colon, if there is one, and the rest."""
    found = re.match(r"[*_`]*([^:：\n]{1,70}?)[*_`]*[:：](?:[*_`]+\s)?(.*)", text, re.DOTALL)
    return (found[1].strip(), found[2].strip()) if found else ("", text)


def asks_something(text: str) -> bool:
    """Whether a mention wants an answer."""
    return bool(_QUESTION.search(normalize(text)))


def wishes(text: str) -> list[str]:
    """The clauses that may ask for action: not thanks, refusals, or questions about facts."""
    clauses = (each.strip() for each in _CLAUSE.findall(normalize(text)))
    return [
        clause
        for clause in clauses
        if clause
        and not _NO_WISH.search(clause)
        and (_WISH_IN_A_QUESTION.search(clause) or not _QUESTION.search(clause))
    ]


def asks_again(clause: str) -> bool:
    """Whether a clause has words such as "try again" or "after all"."""
    return bool(_AGAIN.search(clause))
