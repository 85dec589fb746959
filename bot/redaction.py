"""Keeps secrets out of posts, logs and the terminal."""

import re
from collections.abc import Iterable

from bot.text import well_formed

MASK = "[secret]"

# Shorter values are placeholders such as "none", and masking them would mangle ordinary words.
SHORTEST = 8

# Providers quote keys in part, so errors are also searched for what looks like one.
KEY_SHAPED = re.compile(
    r"\b(?:sk|xox[a-z]|xapp)-[\w*.-]{5,}[\w*]|[\w-]+\*{3,}[\w-]*|(?<=://)[^\s/@]*:[^\s/]+(?=@)"
)


class Secrets:
    """Masks known secret values in text."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values = sorted({v for v in values if len(v) >= SHORTEST}, key=len, reverse=True)

    def hide(self, text: str) -> str:
        """Masks the secrets in a text, and repairs its Unicode so that it can be stored."""
        for value in self._values:
            text = text.replace(value, MASK)
        return well_formed(text)

    def hide_in_error(self, text: str) -> str:
        """Like `hide`, but also masks whatever looks like a key or a password."""
        return KEY_SHAPED.sub(MASK, self.hide(text))
