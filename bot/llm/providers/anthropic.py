"""Anthropic's Messages API."""

from functools import partial
from typing import Any

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP, AnthropicModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider

from bot.llm.connections import address, timeouts
from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.model import Model, ModelRequest
from bot.llm.providers.via_pydantic_ai import PydanticAiModel

SMALLEST_THINKING_BUDGET = 1024


def create(endpoint: Endpoint, dialect: Dialect, http: httpx2.AsyncClient) -> Model:
    """The model behind /messages."""
    base_url, query = address(endpoint)
    key = endpoint.key or "none"
    # The SDK sends a bearer token. Some gateways read only the older header.
    older = {} if endpoint.host == "api.anthropic.com" else {"x-api-key": key}
    client = AsyncAnthropic(
        base_url=base_url.removesuffix("/v1"),
        api_key=key,
        default_query=query,
        default_headers=older | dict(endpoint.headers),
        timeout=timeouts(endpoint),
        max_retries=0,
        http_client=http,
    )
    # The library would drop a temperature without telling us. This way the server refuses it.
    profile = AnthropicModelProfile(
        anthropic_disallows_sampling_settings=False,
        anthropic_restricts_sampling_with_thinking=False,
    )
    model = AnthropicModel(
        endpoint.model, provider=AnthropicProvider(anthropic_client=client), profile=profile
    )
    settings = partial(_settings, model, dialect.keep(dict(endpoint.sampling)))
    return PydanticAiModel(endpoint=endpoint, dialect=dialect, model=model, own_settings=settings)


def _settings(
    model: AnthropicModel, sampling: dict[str, Any], request: ModelRequest
) -> dict[str, Any]:
    settings = dict(sampling)
    effort = settings.pop("reasoning_effort", None)
    if effort == "none":
        settings["thinking"] = False
    elif effort and model.profile.get("anthropic_supports_adaptive_thinking"):
        settings["thinking"] = effort
    elif effort:
        # Older models think within a budget, which has to fit in the cap that was reserved.
        budget = min(ANTHROPIC_THINKING_BUDGET_MAP[effort], request.cap // 2)
        if budget >= SMALLEST_THINKING_BUDGET:
            settings["anthropic_thinking"] = {"type": "enabled", "budget_tokens": budget}
    return settings
