"""Makes one call to any model. Retries belong to the caller, which reserves tokens for each."""

import asyncio
import importlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import httpx2

from bot import tracing
from bot.errors import UserError
from bot.llm import reasoning, spans
from bot.llm.connections import http_client
from bot.llm.dialect import (
    MAY_OMIT_THINK_TAG,
    Dialect,
    corrected,
    dialect_for,
    first_guess,
    lower_cap,
    other_apis,
    without_stale_reasoning,
)
from bot.llm.endpoint import Api, Endpoint
from bot.llm.failures import ModelError, ReplyTooLargeError, WebPageError, explain
from bot.llm.local import EMBEDDING_MODEL, LOCAL_MODELS
from bot.llm.local.bare_calls import BareCalls
from bot.llm.messages import for_model
from bot.llm.model import Completion, Model, ModelRequest, OnText

if TYPE_CHECKING:
    from bot.llm.embeddings import Embedder
    from bot.llm.local.server import LocalServer

# Each has `create(endpoint, dialect, http) -> Model`. The last two take seconds to import.
PROVIDERS: dict[Api, str] = {
    "chat": "bot.llm.providers.chat",
    "responses": "bot.llm.providers.responses",
    "messages": "bot.llm.providers.anthropic",
}

# A reply's text may be this long: far more than its cap allows, on a server that heeds the cap.
CHARACTERS_A_TOKEN, CHARACTERS_WITH_ANY_CAP = 10, 100_000


class Models:
    """Holds the connections to model servers, what each has shown of itself, and local models."""

    def __init__(self) -> None:
        self._models: dict[tuple[Endpoint, Dialect], Model] = {}
        self._dialects: dict[tuple[object, ...], Dialect] = {}
        self._pools: dict[bool, httpx2.AsyncClient] = {}  # by whether they are for local models
        self._warned: set[str] = set()
        self._servers: dict[str, LocalServer] = {}
        self._starting = asyncio.Lock()
        self._embedders: dict[Endpoint, Embedder] = {}
        self._loading: defaultdict[Endpoint, asyncio.Lock] = defaultdict(asyncio.Lock)

    def start_local(self, model: str) -> None:
        """Starts a local model. It blocks, at first for as long as the download takes."""
        if model in self._servers:
            return
        with _local_errors():
            from bot.llm.local.server import start

            self._servers[model] = start(model)

    async def embedder(self, endpoint: Endpoint) -> "Embedder":
        """An embedding model. The local one is loaded first, and at first downloaded."""
        async with self._loading[endpoint]:
            if endpoint not in self._embedders:
                self._embedders[endpoint] = await asyncio.to_thread(_embedder, endpoint)
        return self._embedders[endpoint]

    async def ready(self, endpoint: Endpoint) -> Endpoint:
        """The endpoint to call. A local model is started first, and gets its address."""
        if not endpoint.is_local:
            return endpoint
        async with self._starting:
            await asyncio.to_thread(self.start_local, endpoint.model)
        server = self._servers[endpoint.model]
        return replace(endpoint, base_url=server.base_url, key=server.api_key)

    def dialect(self, endpoint: Endpoint) -> Dialect:
        """The dialect of the last call that worked, or else a guess."""
        return self._dialects.get(_dialect_key(endpoint)) or first_guess(endpoint)

    async def complete(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None = None
    ) -> Completion:
        """Calls a model, or raises `ModelError`. A refusal that shows a better way to ask is
        followed at once, as it cost nothing. With `on_text`, it passes on the text so far."""
        with tracing.span("chat", endpoint.model) as record:
            if not record:
                return await self._complete(endpoint, request, on_text)
            record(spans.of_request(endpoint, request))
            try:
                completion = await self._complete(endpoint, request, on_text)
            finally:
                record(spans.of_endpoint(endpoint, self.dialect(endpoint).api))
            record(spans.of_completion(completion))
            return completion

    async def _complete(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None
    ) -> Completion:
        dialect = self.dialect(endpoint)
        given_up: dict[Api, ModelError] = {}
        while True:
            request = replace(request, cap=min(request.cap, dialect.longest_reply or request.cap))
            try:
                completion = await self._call(endpoint, dialect, request, on_text)
                return self._learn_from(completion, endpoint, dialect)
            except ModelError as failure:
                apis = other_apis(dialect, failure, endpoint) if failure.refused else []
                wrong_api = dialect.api == "chat" and apis
                if not wrong_api and (better := corrected(dialect, failure, endpoint, request)):
                    dialect = better
                elif cap := lower_cap(failure, request):
                    request = replace(request, cap=cap)
                elif bare := without_stale_reasoning(failure, request):
                    request = bare
                elif endpoint.api and wrong_api:
                    cure = f"Set 'api: {apis[0]}' for it in greenroom.yaml, or leave 'api' out."
                    raise replace(failure, cure=cure) from None
                elif endpoint.api:
                    raise
                elif untried := [api for api in apis if api not in given_up]:
                    given_up[dialect.api] = failure
                    dialect = dialect_for(untried[0], endpoint)
                else:
                    raise _most_telling([*given_up.values(), failure]) from None

    async def close(self) -> None:
        """Closes the connections, and stops the local models."""
        for pool in self._pools.values():
            await pool.aclose()
        for embedder in self._embedders.values():
            await embedder.close()
        for server in self._servers.values():
            server.close()

    def _http(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        if endpoint.is_local not in self._pools:
            self._pools[endpoint.is_local] = http_client(is_local=endpoint.is_local)
        return self._pools[endpoint.is_local]

    async def _call(
        self, endpoint: Endpoint, dialect: Dialect, request: ModelRequest, on_text: OnText | None
    ) -> Completion:
        if not (model := self._models.get((endpoint, dialect))):
            provider = await asyncio.to_thread(importlib.import_module, PROVIDERS[dialect.api])
            model = provider.create(endpoint, dialect, self._http(endpoint))
            if endpoint.is_local and LOCAL_MODELS[endpoint.model].family == "smollm3":
                model = BareCalls(model)
            self._models[endpoint, dialect] = model
        if request.messages is not (
            own := for_model(request.messages, dialect.state_key(endpoint))
        ):
            request = replace(request, messages=own)
        longest = max(CHARACTERS_A_TOKEN * request.cap, CHARACTERS_WITH_ANY_CAP)
        hidden_at_first = dialect.omits_think_tag
        if hidden_at_first is None:
            hidden_at_first = bool(MAY_OMIT_THINK_TAG.search(endpoint.model))

        def show(text: str) -> None:
            assert on_text
            if len(text) > longest:
                raise ReplyTooLargeError
            on_text(reasoning.answer_so_far(text, hidden_at_first))

        try:
            async with asyncio.timeout(endpoint.timeout):
                completion = await model.complete(request, show if on_text else None)
            if len(completion.visible) > longest:
                raise ReplyTooLargeError
        except (TimeoutError, ReplyTooLargeError, WebPageError) as error:
            raise explain(error, endpoint) from None
        return completion

    def _learn_from(
        self, completion: Completion, endpoint: Endpoint, dialect: Dialect
    ) -> Completion:
        """Remembers a dialect that worked. Returns the reply with its reasoning set apart."""
        text, thought = reasoning.split(completion.text)
        if completion.stop == "cap" and dialect.omits_think_tag and not thought:
            text, thought = "", text
        elif not dialect.omits_think_tag and completion.stop == "done":
            omits = reasoning.lacks_opening_tag(thought)
            if omits != dialect.omits_think_tag:
                dialect = replace(dialect, omits_think_tag=omits)
        self._dialects[_dialect_key(endpoint)] = dialect
        settings = {*endpoint.sampling, *(["response_format"] if endpoint.json_schema else [])}
        warnings = {
            _left_out(name, endpoint) for name in settings & dialect.left_out
        } - self._warned
        self._warned |= warnings
        if not (thought or warnings):
            return completion
        thought = completion.reasoning + thought
        return replace(completion, text=text, reasoning=thought, warnings=tuple(sorted(warnings)))


@contextmanager
def _local_errors() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise UserError(
            "The local model needs the extra 'local'. In Greenroom's folder, use "
            "'uv run --extra local greenroom ...' or 'pip install \".[local]\"'."
        ) from None
    except OSError as error:
        raise UserError(str(error)) from None


def _embedder(endpoint: Endpoint) -> "Embedder":
    if endpoint.model != EMBEDDING_MODEL:
        from bot.llm.embeddings import ServerEmbedder

        return ServerEmbedder(endpoint)
    with _local_errors():
        from bot.llm.local.embeddings import LocalEmbedder

        return LocalEmbedder(endpoint)


def _dialect_key(endpoint: Endpoint) -> tuple[object, ...]:
    """A model may refuse one reasoning effort, and take another."""
    return endpoint.base_url, endpoint.model, endpoint.api, endpoint.reasoning_effort


def _left_out(parameter: str, endpoint: Endpoint) -> str:
    setting = "json_schema" if parameter == "response_format" else parameter
    return f"The model '{endpoint.model}' does not take this '{setting}', so it is left out."


def _most_telling(failures: list[ModelError]) -> ModelError:
    """Of the failures on several APIs. That a route is missing says the least."""
    if failures[-1].kind != "rejected":
        return failures[-1]
    return next((each for each in failures if each.status not in (404, 405, 501)), failures[-1])
