"""Notices a server that silently drops the messages that don't fit its context, as Ollama does."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.llm.messages import AssistantMessage, Message
from bot.llm.model import Request
from bot.llm.tokens import TokenCounter

# No tokenizer needs less than this share of our count, or of a token for every four characters.
SMALLEST_SHARE = 0.8
TOLERANCE = 100  # tokens


@dataclass(frozen=True)
class _Call:
    request: Request
    fewest: float
    billed: int


class TruncationDetector:
    """For one meeting. It compares each bill with the fewest tokens that its prompt can have."""

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._last: dict[str, _Call] = {}

    def was_truncated(self, speaker: str, request: Request, billed: int) -> bool:
        """Whether the server billed too few tokens to have read all of this prompt.

        If the prompt goes on from the speaker's last one, the bill must have grown with it.
        """
        messages, last = request.messages, self._last.get(speaker)
        known = len(last.request.messages) if last else 0
        if last and messages[:known] == last.request.messages:
            added = self._fewest(messages[known:])
            fewest = expected = last.fewest + added
            if request.tools == last.request.tools:
                expected = max(fewest, last.billed - _reasoning(messages[:known]) + added)
        else:
            fewest = expected = self._fewest(messages)
        self._last[speaker] = _Call(request, fewest, billed)
        return billed < expected - TOLERANCE

    def _fewest(self, messages: Sequence[Message]) -> float:
        sizes = (min(self._counter.text(each.text), len(each.text) / 4) for each in messages)
        return SMALLEST_SHARE * sum(sizes)


def _reasoning(messages: Sequence[Message]) -> int:
    """A server may rightly stop reading this once the turn is over."""
    states = (each.provider_state for each in messages if isinstance(each, AssistantMessage))
    return sum(state.tokens for state in states if state)
