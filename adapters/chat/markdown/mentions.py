"""Disables mentions. It does so in code too, since platforms disagree on what code is."""

import re

# A zero-width space. Unlike a backslash or an entity, no decoding takes it away, and it stays
# invisible in code.
BREAK = "\u200b"

_URL_CHAR = r"[\w!#$%&*+,./:;=?@~-]"
URL = re.compile(rf"https?://(?:{_URL_CHAR}|\({_URL_CHAR}*\))+(?<![.,:;!?])", re.IGNORECASE)

_ENTITIES = {"<": "lt", "!": "excl", "@": "commat", "#": "num"}


def _spellings(char: str) -> str:
    names = [f"#0*{code}|#x0*{code:x}" for code in sorted({ord(char), ord(char.upper())})]
    if char in _ENTITIES:
        names.append(_ENTITIES[char])
    return rf"(?:\\?{re.escape(char)}|&(?:amp;)*(?:{'|'.join(names)});)"


def _spelled(*words: str) -> str:
    """A pattern for any of the words, each character plain, escaped or written as an entity."""
    return "(?:" + "|".join("".join(map(_spellings, word)) for word in words) + ")"


_AT = _spelled("@")
_COMMAND = _spelled("!channel", "!here", "!everyone", "!group", "!subteam", "!date") + r"\b"
_ADDRESS = r"(?<=[a-z0-9])@[a-z0-9-]+\.[a-z]"
# Discord looks for no end of word. Slack does, which spares the decorator `@channel.on`.
_EVERYONE = rf"(?:{_spelled('everyone', 'here')}|{_spelled('channel')}(?![._-]?[a-z0-9]))"

# Each alternative consumes only the character after which the break goes.
_MENTION = re.compile(
    rf"{_spelled('<')}(?={_COMMAND}|{_AT}[\w&!\\]|{_spelled('#')}(?-i:[A-Z0-9&]))"  # <@U1>
    rf"|\](?=[(:]\s*(?:{_COMMAND}|{_AT}(?-i:[UW][A-Z0-9])))"  # [x](!here) and [x]: @U1
    rf"|(?!{_ADDRESS}){_AT}(?={_EVERYONE})",  # @here
    re.IGNORECASE,
)
_IN_EVERY_MENTION = re.compile(r"[<&\]@]")  # far quicker to look for
_EVERYONE_INITIAL = re.compile(rf"(?!{_ADDRESS})@(?={_EVERYONE})([a-z])", re.IGNORECASE | re.ASCII)


def without_mentions(text: str) -> str:
    """The text with a zero-width space in each mention, so that it pings nobody."""
    if not _IN_EVERY_MENTION.search(text):
        return text
    return _MENTION.sub(rf"\g<0>{BREAK}", URL.sub(_respell_url, text))


def _respell_url(url: re.Match[str]) -> str:
    """Writes `/@here` as `/@%68ere`, since a zero-width space would break the address."""
    return _EVERYONE_INITIAL.sub(lambda found: f"@%{ord(found[1]):02X}", url[0])
