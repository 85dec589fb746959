"""Greetings and thanks, in English and Chinese. Code answers them, so they cost no model call."""

import re

from bot.text import normalize, without_emoji_names

HELLO = "Hello. Ask me a question, or give me a topic."
HELP_HINT = "Say 'help' to see what else I can do."  # in chat only
WELCOME = "You're welcome."

_GREETING = (
    r"h(?:i+|ello+|ey+|iya|owdy)|yo|(?:good )?(?:morning|afternoon|evening)|[你您]好|嗨|早上好|👋"
)
_THANKS = r"thank you|thanks|thx|ty|cheers|谢谢你?|感谢|多谢|辛苦了|🙏"
_FILLER = (
    r"there|all|everyone|team|folks|greenroom|bot|again|a lot|(?:so|very) much|many"
    r"|ok|okay|great|perfect|nice|cool|got it|that helps|大家|好的|非常"
)
_PHRASE = re.compile(rf"(?<![a-z])(?:{_THANKS}|{_GREETING}|{_FILLER})(?![a-z])")


def answer_to(text: str) -> str | None:
    """Our answer, if a message is only a greeting or thanks."""
    words = without_emoji_names(normalize(text).replace(":wave:", "👋"))
    if len(words) > 80 or re.search(r"\w", _PHRASE.sub("", words)):
        return None
    if re.search(rf"(?<![a-z])(?:{_THANKS})(?![a-z])", words):
        return WELCOME
    return HELLO if re.search(rf"(?<![a-z])(?:{_GREETING})(?![a-z])", words) else None
