"""The HTTP clients that reach model servers."""

import re
from collections.abc import AsyncIterator
from urllib.parse import parse_qsl

import httpx2
import openai

from bot.llm.endpoint import Endpoint
from bot.llm.failures import ReplyTooLargeError, WebPageError

MOST_CONNECTIONS = 5000
BODY_BYTES = 8 << 20
STREAM_BYTES = 32 << 20  # each token comes in an event of some hundred bytes
CONNECT_SECONDS = 10


def http_client(*, is_local: bool = False) -> httpx2.AsyncClient:
    """A pool of connections, which stops reading a reply that is too large.

    It goes through the environment's proxy, unless it is for our own local models.
    """
    # The usual transport looks through all its connections for each call.
    return openai.DefaultAioHttpClient(
        trust_env=not is_local,
        limits=httpx2.Limits(max_connections=MOST_CONNECTIONS),
        event_hooks={"response": [_refuse_pages, _limit_size]},
    )


def openai_client(endpoint: Endpoint, http: httpx2.AsyncClient | None = None) -> openai.AsyncOpenAI:
    """OpenAI's SDK, set up for an endpoint. It never repeats a call by itself."""
    base_url, query = address(endpoint)
    is_azure = "api-version" in query or endpoint.host.endswith("azure.com")
    return openai.AsyncOpenAI(
        base_url=base_url,
        api_key=endpoint.key or "none",
        default_query=query,
        default_headers=({"api-key": endpoint.key} if is_azure else {}) | dict(endpoint.headers),
        timeout=timeouts(endpoint),
        max_retries=0,
        http_client=http,
    )


def address(endpoint: Endpoint) -> tuple[str, dict[str, str]]:
    """The base URL and its query. Providers' consoles show the URL with a route at its end."""
    url, _, query = endpoint.base_url.partition("?")
    base_url = re.sub(r"(/(chat/completions|responses|messages|embeddings))?/*$", "", url)
    return base_url, dict(parse_qsl(query))


def timeouts(endpoint: Endpoint) -> httpx2.Timeout:
    """A server that takes no connection is given up on long before one that is thinking."""
    return httpx2.Timeout(endpoint.timeout, connect=CONNECT_SECONDS)


def is_event_stream(response: httpx2.Response) -> bool:
    """Whether the server streams its reply. Some don't do as they were asked."""
    return "event-stream" in response.headers.get("content-type", "")


async def _refuse_pages(response: httpx2.Response) -> None:
    if response.is_success and "text/html" in response.headers.get("content-type", ""):
        raise WebPageError


async def _limit_size(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    most = STREAM_BYTES if is_event_stream(response) else BODY_BYTES
    response.stream = _LimitedStream(response.stream, most)


class _LimitedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, most: int) -> None:
        self._stream, self._left = stream, most

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._left -= len(chunk)
            if self._left < 0:
                raise ReplyTooLargeError
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
