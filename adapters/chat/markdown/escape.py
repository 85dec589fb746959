"""Plain text, written as Markdown that shows it as it is."""

import re

from adapters.chat.markdown.links import inert
from adapters.chat.markdown.mentions import BREAK, URL, without_mentions
from bot.text import shorten

_MARKUP = re.compile(
    r"[\\`*]"
    r"|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"  # a lone one within a word is no emphasis
    r"|~(?=[^~]*~)|(?<=~)~"
    r"|\|(?=\|)|(?<=\|)\|"  # Discord's spoilers
    r"|<(?=\S)|&(?=#?\w+;)"
    r"|(?<=\])[(:]"
)
# The match ends before the character that would start a heading, quote, list or rule.
_BLOCK_START = re.compile(r"^(?:(?=>|(?:#+|-#|\+)(?: |$)|-(?:[ -]*$| ))|\d+(?=[.)](?: |$)))")
_EMOJI_START = re.compile(r"(?<![A-Za-z0-9]):(?=[\w+-]+:)")
_URLS = re.compile(f"({URL.pattern})", URL.flags)


def literal(text: str) -> str:
    """A name or topic as one line of Markdown that displays as exactly that text."""
    runs = _URLS.split(" ".join(text.split()))
    line = "".join(_url(run) if index % 2 else _words(run) for index, run in enumerate(runs))
    return inert(_BLOCK_START.sub(r"\g<0>\\", line))


def code_block(text: str, language: str = "") -> str:
    """A fence that the text can neither break out of nor ping from."""
    return without_mentions(fence(text, language))


def fence(text: str, info: str) -> str:
    """Wraps text in a code block that it can't break out of."""
    # Discord knows no tilde fence and ends a block at any three backticks, so a longer fence
    # would not hold: the backticks inside are separated instead.
    body = re.sub("``(?=`)", f"``{BREAK}", text.removesuffix("\n"))
    # With a backtick the opening line is no fence, and with a pipe it may be a table's header.
    words = re.findall(r"[^\s`|]+", info)
    return f"```{' '.join(words)}\n{body}\n```"


def _words(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _EMOJI_START.sub(f":{BREAK}", without_mentions(text)))


def _url(url: str) -> str:
    """A backslash would become part of the address; angle brackets protect it whole."""
    return f"<{url}>" if _MARKUP.search(url) else url


def brief(text: str, length: int) -> str:
    """The start of a text, as `literal` writes it."""
    return literal(shorten(text, length))


def titled_link(title: str, url: str) -> str:
    """A link of ours. Its title is anyone's text, which can't end it or show another address."""
    words = URL.sub("…", title).replace("[", "(").replace("]", ")")
    return f"[{brief(words, 100)}]({url})" if url else brief(title, 100)
