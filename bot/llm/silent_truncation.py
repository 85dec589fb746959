"""Notices a server that silently drops the messages that don't fit its context, as Ollama does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.llm.messages import AssistantMessage, Message
from bot.llm.model import ModelRequest
from bot.llm.tokens import TokenCounter

# No tokenizer needs less than this share of our count, or of a token for every four characters.
SMALLEST_SHARE = 0.8
TOLERANCE = 100  # tokens


@dataclass(frozen=True)
class _Call:
    request: ModelRequest
    fewest: float
    billed: int
    reasoning: int  # a server may rightly stop reading this once its turn is over


class TruncationDetector:
    """For one meeting. It compares each bill with the fewest tokens that its prompt can have."""

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._last: dict[str, _Call] = {}

    def was_truncated(self, speaker: str, request: ModelRequest, billed: int) -> bool:
        """Whether the server billed too few tokens to have read all of this prompt.

        If the prompt goes on from the speaker's last one, the bill must have grown with it.
        """
        messages, last = request.messages, self._last.get(speaker)
        if not last or messages[: len(last.request.messages)] != last.request.messages:
            last = _Call(replace(request, messages=[]), 0, 0, 0)
        new = messages[len(last.request.messages) :]
        added = self._fewest(new)
        fewest = expected = last.fewest + added
        if request.tools == last.request.tools:
            expected = max(fewest, last.billed - last.reasoning + added)
        self._last[speaker] = _Call(request, fewest, billed, last.reasoning + _reasoning(new))
        return billed < expected - TOLERANCE

    def _fewest(self, messages: Sequence[Message]) -> float:
        sizes = (min(self._counter.text(each.text), len(each.text) / 4) for each in messages)
        return SMALLEST_SHARE * sum(sizes)


def _reasoning(messages: Sequence[Message]) -> int:
    states = (each.provider_state for each in messages if isinstance(each, AssistantMessage))
    return sum(state.tokens for state in states if state)
