"""Chat Completions, as OpenAI and the servers that are compatible with it offer it."""

from dataclasses import dataclass

import aiohttp
import httpx2
import openai
from pydantic_core import to_json

from bot.llm.connections import is_event_stream, openai_client
from bot.llm.dialect import CLAUDE, Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.failures import error_in_reply, explain
from bot.llm.model import Completion, Model, ModelRequest, OnText
from bot.llm.providers.chat_request import request_body
from bot.llm.providers.chat_response import Chunk, ReplyBuilder


def create(endpoint: Endpoint, dialect: Dialect, http: httpx2.AsyncClient) -> Model:
    """The model behind /chat/completions."""
    return _ChatModel(endpoint, dialect, openai_client(endpoint, http))


@dataclass(frozen=True)
class _ChatModel:
    endpoint: Endpoint
    dialect: Dialect
    client: openai.AsyncOpenAI

    async def complete(self, request: ModelRequest, on_text: OnText | None) -> Completion:
        body = request_body(request, self.endpoint, self.dialect, stream=bool(on_text))
        reply = ReplyBuilder()
        try:
            # Given bytes, the SDK does not walk over every message, which doubles a prompt's CPU.
            response = await self.client.post(
                "/chat/completions", cast_to=httpx2.Response, content=to_json(body), stream=True
            )
            try:
                await self._read(response, reply, on_text)
            finally:
                await response.aclose()
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, ValueError) as error:
            raise explain(error, self.endpoint) from None
        # Claude writes to its cache only when asked to, which this API has no words for.
        caches_unasked = not CLAUDE.search(self.endpoint.model)
        return reply.completion(self.dialect.state_key(self.endpoint), caches_unasked)

    async def _read(
        self, response: httpx2.Response, reply: ReplyBuilder, on_text: OnText | None
    ) -> None:
        if not is_event_stream(response):
            whole = self._checked(Chunk.model_validate_json(await response.aread()))
            if not whole.choices:
                raise httpx2.ReadError("the answer holds no reply")
            return reply.add(whole)
        async for data in openai.AsyncStream(cast_to=object, response=response, client=self.client):
            reply.add(self._checked(Chunk.model_validate(data)))
            if on_text:
                on_text(reply.text)
        if not reply.has_ended:
            raise httpx2.ReadError("the stream ended early")

    def _checked(self, chunk: Chunk) -> Chunk:
        if error := chunk.error or (chunk.choices and chunk.choices[0].error):
            raise error_in_reply(error, self.endpoint)
        return chunk
