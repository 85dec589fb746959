"""What a model's tokens cost."""

import math
from dataclasses import dataclass

from bot.llm.model import Usage

SMALLEST_CACHED_PROMPT = 1024


@dataclass(frozen=True)
class PriceList:
    """Prices for a million tokens. So a cost is in millionths of the currency."""

    input: float = 0
    output: float = 0
    cached_input: float | None = None  # None: the same as `input`
    cache_write: float | None = None
    tiers: tuple[tuple[int, "PriceList"], ...] = ()  # for prompts of over so many tokens, ascending

    def for_prompt(self, tokens: int) -> "PriceList":
        """The prices that apply to a call with a prompt of this size."""
        return next((prices for start, prices in reversed(self.tiers) if tokens > start), self)

    @property
    def highest_input(self) -> float:
        """The most that a token of the prompt can cost."""
        return max(self.input, self.cached_input or 0, self.cache_write or 0)

    def cost(self, usage: Usage) -> int:
        """What a call costs. If the server does not say what it cached, all new text counts."""
        prices, new, written = self.for_prompt(usage.prompt), usage.prompt - usage.cached, 0
        if usage.cache_write is not None:
            written = min(usage.cache_write, new)
        elif usage.prompt >= SMALLEST_CACHED_PROMPT:
            written = new
        cost = (
            (new - written) * prices.input
            + usage.cached * (prices.input if prices.cached_input is None else prices.cached_input)
            + written * (prices.input if prices.cache_write is None else prices.cache_write)
            + usage.output * prices.output
        )
        return math.ceil(round(cost, 6))
