"""The entries under `models`."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from bot.config.kinds import KeyVariable, Url
from bot.frozen import Written
from bot.meeting.values import Price
from bot.spaces.kinds import Count, Seconds

LOCAL_MODELS = {
    "local": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "local:1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "local:135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
}

Rate = Annotated[float, Field(ge=0, le=1e9)]


class PriceEntry(Written):
    """For a million tokens, in the currency that all caps are written in."""

    input: Rate
    output: Rate

    @property
    def rate(self) -> Price:
        return Price(self.input, self.output)


class ModelEntry(Written):
    name: str = ""
    base_url: Url | None = None
    api_key_env: KeyVariable = "OPENAI_API_KEY"
    context_tokens: Annotated[int, Field(ge=1000)] | None = None
    reply_tokens: Annotated[int, Field(ge=200)] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    timeout_seconds: Seconds | None = None
    json_schema: bool | None = None
    price: PriceEntry | None = None
    calls_at_once: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str | None) else entry
