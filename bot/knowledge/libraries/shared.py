"""What the libraries' modules have in common."""

import itertools
import json
from typing import Any


class Characters:
    """A tokenizer with one token per character, which replaces those that download data."""

    def encode(self, text: str) -> list[int]:
        return [ord(character) for character in text]

    def decode(self, tokens: list[int]) -> str:
        return "".join(map(chr, tokens))


def json_in(reply: str) -> Any:
    """Parse the JSON object in a reply, ignoring code fences and words around it."""
    return json.loads(reply[reply.find("{") : reply.rfind("}") + 1])


def by_turns(*rankings: list[str]) -> list[str]:
    """Merge rankings: the first entry of each, then the second of each, and so on."""
    return [each for rank in itertools.zip_longest(*rankings) for each in rank if each]
