"""What a button or form stands for, as the short string that the platform hands back."""

from dataclasses import dataclass
from typing import Self

PREFIX = "greenroom"


@dataclass(frozen=True)
class ActionId:
    verb: str
    conversation: str = ""
    number: int = 0  # of the review or the tool use

    def __str__(self) -> str:
        return f"{PREFIX}:{self.verb}:{self.conversation}:{self.number}"

    @classmethod
    def parse(cls, text: str) -> Self:
        _, verb, conversation, number = text.split(":")
        return cls(verb, conversation, int(number))
