"""The short string that identifies a button or a form, and that the platform sends back."""

from dataclasses import dataclass
from typing import Self

PREFIX = "greenroom"


@dataclass(frozen=True)
class ActionId:
    """What a button or a form does, and to which conversation and request."""

    verb: str
    conversation: str = ""
    number: int = 0  # of the review or the tool call

    def __str__(self) -> str:
        return f"{PREFIX}:{self.verb}:{self.conversation}:{self.number}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads an id that `str` wrote."""
        _, verb, conversation, number = text.split(":")
        return cls(verb, conversation, int(number))
