"""One call to an embedding model."""

import httpx2
import openai
from pydantic import BaseModel

from bot.llm.connections import openai_client
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ADDRESS, ModelError, explain
from bot.llm.model import Usage
from bot.llm.providers.chat_response import ChatUsage


class _Vector(BaseModel):
    index: int = 0
    embedding: list[float]


class _Vectors(BaseModel):
    data: list[_Vector]
    usage: ChatUsage | None = None


class Embedder:
    """A connection to one embedding model."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._client = openai_client(endpoint)

    async def embed(self, texts: list[str]) -> tuple[list[list[float]], Usage | None]:
        """A vector for each text, and the bill if one came. Raises `ModelError`."""
        body = {"model": self.endpoint.model, "input": texts}
        try:
            answer = await self._client.post("/embeddings", cast_to=object, body=body)
            read = _Vectors.model_validate(answer)
        except (openai.APIError, httpx2.HTTPError) as error:
            raise explain(error, self.endpoint) from None
        except ValueError:
            read = _Vectors(data=[])
        if len(read.data) != len(texts):
            cause = f"The model '{self.endpoint.model}' did not answer with a vector for each text."
            raise ModelError("rejected", cause, ADDRESS)
        vectors = [each.embedding for each in sorted(read.data, key=lambda each: each.index)]
        return vectors, read.usage.usage() if read.usage else None

    async def close(self) -> None:
        await self._client.close()
