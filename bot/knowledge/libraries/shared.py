"""What the libraries' modules have in common."""

import itertools
import json
from typing import Any


class Characters:
    """Stands in for tokenizers that download their tables. Greenroom does the real counting."""

    def encode(self, text: str) -> list[int]:
        return [ord(character) for character in text]

    def decode(self, tokens: list[int]) -> str:
        return "".join(map(chr, tokens))


def json_in(reply: str) -> Any:
    """Models put fences and words around it."""
    return json.loads(reply[reply.find("{") : reply.rfind("}") + 1])


def by_turns(*rankings: list[str]) -> list[str]:
    return [each for rank in itertools.zip_longest(*rankings) for each in rank if each]
