"""One call to an embedding model."""

import asyncio
import math
from abc import ABC, abstractmethod
from dataclasses import replace

import httpx2
import openai
from pydantic import BaseModel

from bot import tracing
from bot.llm import spans
from bot.llm.connections import openai_client
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ADDRESS, ModelError, explain
from bot.llm.model import Usage
from bot.llm.providers.chat_response import ChatUsage

LONGEST_QUERY = 3000  # in any script, within the 8,192 tokens that embedding models tend to take


class Embedder(ABC):
    """An embedding model, on a server or in this process."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    @abstractmethod
    async def embed(self, texts: list[str]) -> tuple[list[list[float]], Usage | None]:
        """A vector for each text, and the bill if one came. Raises `ModelError`."""

    @abstractmethod
    async def close(self) -> None:
        """Releases its connections or its threads."""

    def understands(self, text: str) -> bool:
        """False if the model is known not to serve the text's language."""
        return True

    async def attempt(
        self, texts: list[str], seconds: float | None = None
    ) -> tuple[list[list[float]], Usage | None, str]:
        """`embed` as `metered` takes it, within the model's timeout or these fewer seconds."""
        limit = min(seconds or math.inf, self.endpoint.timeout)
        with tracing.span("embeddings", self.endpoint.model) as record:
            try:
                async with asyncio.timeout(limit):
                    vectors, usage = await self.embed(texts)
            except TimeoutError as error:
                raise explain(error, replace(self.endpoint, timeout=limit)) from None
            if record:
                record({**spans.of_endpoint(self.endpoint), **spans.of_usage(usage)})
        return vectors, usage, ""


class _Vector(BaseModel, allow_inf_nan=False):
    index: int = 0
    embedding: list[float]


class _Vectors(BaseModel):
    data: list[_Vector]
    usage: ChatUsage | None = None


class ServerEmbedder(Embedder):
    """A model behind OpenAI's `/embeddings`."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._client = openai_client(endpoint)

    async def embed(self, texts: list[str]) -> tuple[list[list[float]], Usage | None]:
        body = {"model": self.endpoint.model, "input": texts}
        try:
            answer = await self._client.post("/embeddings", cast_to=object, body=body)
            read = _Vectors.model_validate(answer)
        except (openai.APIError, httpx2.HTTPError) as error:
            raise explain(error, self.endpoint) from None
        except ValueError:
            read = _Vectors(data=[])
        if len(read.data) != len(texts) or not all(each.embedding for each in read.data):
            cause = f"The model '{self.endpoint.model}' did not answer with a vector for each text."
            raise ModelError("rejected", cause, ADDRESS)
        vectors = [each.embedding for each in sorted(read.data, key=lambda each: each.index)]
        return vectors, read.usage.usage() if read.usage else None

    async def close(self) -> None:
        await self._client.close()
