"""One call to a model. Retries belong to the meeting, which reserves tokens for each."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import aiohttp
import httpx2
import openai
from pydantic_core import to_json

from bot.errors import Mistake
from bot.llm.endpoints import Endpoint
from bot.llm.failures import explain
from bot.llm.wire import Completion, Part

if TYPE_CHECKING:
    from bot.llm.local.server import LocalServer

OnText = Callable[[str], None]

CONNECTIONS = 5000


@dataclass(frozen=True)
class Request:
    messages: Sequence[dict[str, Any]]
    cap: int
    tools: Sequence[dict[str, Any]] = ()
    may_use_tools: bool = True
    schema: dict[str, Any] | None = None  # of the JSON that the prompt asks for


class Models:
    """Holds the connections to model servers, and any local model that was asked for."""

    def __init__(self) -> None:
        self._clients: dict[tuple[str, str], openai.AsyncOpenAI] = {}
        self._servers: dict[str, LocalServer] = {}
        self._starting = asyncio.Lock()
        self._refuse_max_tokens: set[Endpoint] = set()

    def start_local(self, model: str) -> None:
        """Blocks, at first for as long as the download takes."""
        if model in self._servers:
            return
        try:
            from bot.llm.local.server import start

            self._servers[model] = start(model)
        except ModuleNotFoundError:
            raise Mistake(
                "The local model needs the extra 'local'. In Greenroom's folder, use "
                "'uv run --extra local greenroom ...' or 'pip install \".[local]\"'."
            ) from None
        except OSError as error:
            raise Mistake(str(error)) from None

    async def ready(self, endpoint: Endpoint) -> Endpoint:
        if not endpoint.is_local:
            return endpoint
        async with self._starting:
            await asyncio.to_thread(self.start_local, endpoint.model)
        server = self._servers[endpoint.model]
        return replace(endpoint, base_url=server.base_url, key=server.api_key)

    async def complete(
        self, endpoint: Endpoint, request: Request, on_text: OnText | None = None
    ) -> Completion:
        """Raises `ModelFailure`. With `on_text` it streams, and passes on all the text so far."""
        body = self._body(endpoint, request)
        try:
            if on_text:
                return await self._streamed(endpoint, body, on_text)
            return await self._whole(endpoint, body)
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, ValueError) as error:
            # Some servers silently ignore the newer name of the cap, so it is used only with
            # models that refuse the older one.
            if "max_tokens" in body and _asks_for_newer_cap(error):
                self._refuse_max_tokens.add(endpoint)
                return await self.complete(endpoint, request, on_text)
            raise explain(error, endpoint) from None

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()
        for server in self._servers.values():
            server.close()

    def _body(self, endpoint: Endpoint, request: Request) -> dict[str, Any]:
        cap = "max_completion_tokens" if endpoint in self._refuse_max_tokens else "max_tokens"
        body = {"model": endpoint.model, "messages": request.messages, cap: request.cap}
        if endpoint.temperature is not None:
            body["temperature"] = endpoint.temperature
        if request.schema and endpoint.json_schema:
            wanted = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": wanted}
        if request.tools:
            body["tools"] = request.tools
            if not request.may_use_tools:
                body["tool_choice"] = "none"
        return body

    async def _whole(self, endpoint: Endpoint, body: dict[str, Any]) -> Completion:
        # Given bytes, the SDK does not walk over every message, which doubles a long prompt's CPU.
        answer = await self._client(endpoint).post(
            "/chat/completions",
            cast_to=object,
            content=to_json(body),
            options={"timeout": endpoint.timeout},
        )
        part, completion = Part.model_validate(answer), Completion()
        if not part.choices:
            raise httpx2.ReadError(str(part.error or "no choices"))
        completion.add(part)
        return completion

    async def _streamed(
        self, endpoint: Endpoint, body: dict[str, Any], on_text: OnText
    ) -> Completion:
        completion = Completion()
        async with await self._client(endpoint).post(
            "/chat/completions",
            cast_to=object,
            content=to_json({**body, "stream": True, "stream_options": {"include_usage": True}}),
            options={"timeout": endpoint.timeout},
            stream=True,
            stream_cls=openai.AsyncStream[object],
        ) as stream:
            async for chunk in stream:
                completion.add(Part.model_validate(chunk))
                on_text(completion.text)
        if not (completion.finish_reason or completion.usage):
            raise httpx2.ReadError("the stream ended early")
        return completion

    def _client(self, endpoint: Endpoint) -> openai.AsyncOpenAI:
        address = endpoint.base_url, endpoint.key
        if address not in self._clients:
            # The usual transport looks through all its connections for each call.
            transport = openai.DefaultAioHttpClient(
                limits=httpx2.Limits(max_connections=CONNECTIONS)
            )
            self._clients[address] = openai.AsyncOpenAI(
                base_url=endpoint.base_url,
                api_key=endpoint.key or "none",
                max_retries=0,
                http_client=transport,
            )
        return self._clients[address]


def _asks_for_newer_cap(error: Exception) -> bool:
    return isinstance(error, openai.BadRequestError) and "max_completion_tokens" in error.message
