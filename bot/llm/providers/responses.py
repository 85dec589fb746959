"""OpenAI's Responses API."""

from typing import Any

import httpx2
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from bot.llm.connections import openai_client
from bot.llm.dialect import OPENAI_MODEL, OPENAI_REASONER, Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.model import Model
from bot.llm.providers.via_pydantic_ai import PydanticAiModel


def create(endpoint: Endpoint, dialect: Dialect, http: httpx2.AsyncClient) -> Model:
    """The model behind /responses. The server stores nothing, so reasoning comes back encrypted."""
    # The name of an Azure deployment does not say whether its model reasons.
    may_reason = OPENAI_REASONER.search(endpoint.model) or not OPENAI_MODEL.search(endpoint.model)
    keeps_reasoning = bool(may_reason) and "include" not in dialect.left_out
    sampling = dialect.keep(dict(endpoint.sampling))
    settings: dict[str, Any] = {"openai_store": False, "openai_send_reasoning_ids": keeps_reasoning}
    if effort := sampling.pop("reasoning_effort", None):
        settings["openai_reasoning_effort"] = effort
    # The library would drop these without telling us. This way the server refuses them.
    settings["extra_body"] = sampling
    model = OpenAIResponsesModel(
        endpoint.model,
        provider=OpenAIProvider(openai_client=openai_client(endpoint, http)),
        profile=OpenAIModelProfile(openai_supports_encrypted_reasoning_content=keeps_reasoning),
    )
    return PydanticAiModel(
        endpoint=endpoint, dialect=dialect, model=model, own_settings=lambda _: settings
    )
