"""A model, the server that it is on, and the settings for calls to it."""

import math
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from bot.llm.local import LOCAL_MODELS
from bot.llm.model import Usage
from bot.llm.prices import PriceList

Api = Literal["chat", "responses", "messages"]

OPENAI = "https://api.openai.com/v1"
ANTHROPIC = "https://api.anthropic.com/v1"

REPLY_TOKENS = 16_000  # the default cap: room to reason, and within what most models allow
PLAIN_REPLY_TOKENS = 2048  # enough for a model that does not reason


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """An entry under `models`, with all that it leaves out filled in."""

    entry: str  # its name under `models`
    model: str
    base_url: str
    key_variable: str
    key: str = field(repr=False)
    api: Api | None
    headers: tuple[tuple[str, str], ...] = field(repr=False)
    extra_body: str  # JSON, or nothing
    context_tokens: int | None
    reply_tokens: int
    reply_tokens_is_default: bool  # then a small budget may lower it
    temperature: float | None
    top_p: float | None
    seed: int | None
    reasoning_effort: str | None
    timeout: float
    json_schema: bool
    price: PriceList | None
    takes_reported_cost: bool  # whether a cost in dollars from the server replaces ours
    calls_at_once: int | None
    sees_images: bool = False
    image_reader: str | None = None  # the entry that describes images for it
    fallback: str | None

    @property
    def is_local(self) -> bool:
        return self.model in LOCAL_MODELS

    @property
    def calls_tools(self) -> bool:
        """False only for the smallest local models, which a list of tools would only confuse."""
        return not self.is_local or LOCAL_MODELS[self.model].calls_tools

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def sampling(self) -> dict[str, float | str]:
        """The settings that shape a reply, by their names in the config. A model may refuse any."""
        names = ("temperature", "top_p", "seed", "reasoning_effort")
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def cost(self, usage: Usage) -> int:
        """What a call costs, in millionths. A model with no price costs nothing."""
        if self.takes_reported_cost and usage.dollars is not None:
            return math.ceil(round(usage.dollars * 1e6, 6))
        return self.price.cost(usage) if self.price else 0
