"""The prices and context sizes of known models, from the data in `genai-prices`. It is offline."""

import re
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from bot.llm.prices import PriceList

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# As in deepseek-r1:8b. Such a model is not billed at the prices of the provider that made it.
SELF_HOSTED = re.compile(r"^(?!ft:).*:|\.gguf$")


def context_tokens(model: str, base_url: str) -> int | None:
    """The size of the model's context, if it is known."""
    known = _find(model, base_url)
    return known.context_window if known else None


def dollar_prices(model: str, base_url: str) -> PriceList | None:
    """The model's prices in US dollars, if they are known. Some depend on the time of day."""
    return _prices_at(model, base_url, int(time.time() // 60))


@lru_cache(maxsize=256)
def _find(model: str, base_url: str) -> "ModelInfo | None":
    """An unknown address is taken for a gateway to the provider that the name belongs to."""
    from genai_prices.data_snapshot import get_snapshot

    snapshot = get_snapshot()
    with suppress(LookupError):
        try:
            provider = snapshot.find_provider(None, None, base_url)
        except LookupError:
            if SELF_HOSTED.search(model):
                return None
            provider = snapshot.find_provider(model.lower(), None, None)
        return provider.find_model(model, all_providers=snapshot.providers)
    return None


@lru_cache(maxsize=256)
def _prices_at(model: str, base_url: str, minute: int) -> PriceList | None:
    if not (known := _find(model, base_url)):
        return None
    listed = known.get_prices(datetime.fromtimestamp(60 * minute, UTC))
    if listed.input_mtok is None:
        return None
    starts = sorted({tier.start for tier in getattr(listed.input_mtok, "tiers", ())})
    tiers = tuple((start, _price_list(listed, start + 1)) for start in starts)
    return replace(_price_list(listed, 0), tiers=tiers)


def _price_list(listed: "ModelPrice", prompt: int) -> PriceList:
    from genai_prices.types import calc_unit_price

    def price(kind: str) -> float | None:
        value = getattr(listed, f"{kind}_mtok")
        return None if value is None else float(calc_unit_price(value, 1, prompt, 1))

    return PriceList(
        input=price("input") or 0,
        output=price("output_image") or price("output") or 0,
        cached_input=price("cache_read"),
        cache_write=price("cache_write"),
    )
