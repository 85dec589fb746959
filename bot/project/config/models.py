"""The entries under `models`."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, JsonValue, model_validator

from bot.base_models import UserWritten
from bot.llm.endpoint import Api
from bot.llm.prices import PriceList
from bot.project.config.field_types import KeyVariable, Url
from bot.spaces.field_types import Count, Seconds, Text

# With any of these in `extra_body`, a call would not be the one that was reserved and logged.
OWN_PARAMETERS = {
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "reply_tokens"),
    "model": "name",
    **dict.fromkeys(("messages", "input", "system", "instructions", "tools", "stream", "n"), ""),
}


def _extra_body(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for key in filter(OWN_PARAMETERS.__contains__, body):
        fix = f"use '{OWN_PARAMETERS[key]}' in the entry" if OWN_PARAMETERS[key] else "remove it"
        raise ValueError(f"Greenroom sets '{key}' itself; {fix}")
    return body


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name in headers:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise ValueError("write each header as NAME: VALUE, such as X-Team: payments")
    return headers


Rate = Annotated[float, Field(ge=0, le=1e9)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class PriceEntry(UserWritten):
    """The price of a million tokens, in the currency that all caps are written in."""

    input: Rate
    output: Rate
    cached_input: Rate | None = None
    cache_write: Rate | None = None

    @property
    def price_list(self) -> PriceList:
        return PriceList(self.input, self.output, self.cached_input, self.cache_write)


class ModelEntry(UserWritten):
    """A model that roles can name. `Endpoints` fills in what it leaves out."""

    name: str = ""
    base_url: Url | None = None
    api: Api | None = None
    api_key_env: KeyVariable | None = None
    headers: Annotated[dict[str, str], AfterValidator(_headers)] = Field(default_factory=dict)
    extra_body: Annotated[dict[str, JsonValue], AfterValidator(_extra_body)] = Field(
        default_factory=dict
    )
    context_tokens: Annotated[int, Field(ge=1000)] | None = None
    reply_tokens: Annotated[int, Field(ge=200)] | None = None
    reasoning_effort: Effort | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    seed: int | None = None
    timeout_seconds: Seconds | None = None
    json_schema: bool | None = None
    images: bool | None = None
    image_reader: Text | None = None
    price: PriceEntry | None = None
    calls_at_once: Count | None = None
    fallback: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str | None) else entry
