"""The model calls that a graph library asks for. Each is reserved first, and settled after."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from functools import partial
from math import ceil
from typing import Any, TypeVar

from bot.errors import Mistake
from bot.knowledge.replies import Replies
from bot.llm.client import Models, Request
from bot.llm.embeddings import Embedder
from bot.llm.endpoints import Endpoint
from bot.llm.failures import ModelFailure
from bot.llm.meter import Meter
from bot.llm.tokens import TokenCounter
from bot.llm.wire import Completion, Usage
from bot.meeting.limits import FIRST_MARGIN
from bot.secrets import Secrets
from bot.text import shorten

T = TypeVar("T")

TRIES = 3
AT_ONCE = 4
LONGEST_WAIT = 60
SMALLER = "Choose a model with a longer context, or lower the base's 'passage_characters'."


class Calls:
    """For one search or one run of indexing. After one call has failed, no other begins."""

    def __init__(
        self,
        models: Models,
        chat: Endpoint,
        embedder: Embedder,
        meter: Meter,
        secrets: Secrets,
        replies: Replies | None,
    ) -> None:
        self._models = models
        self._chat = chat
        self._embedder = embedder
        self._meter = meter
        self._secrets = secrets
        self._replies = replies
        self._vectors: dict[str, list[float]] = {}  # a search may ask twice for its query's
        self._counter = TokenCounter()
        self._room = asyncio.Semaphore(chat.calls_at_once or AT_ONCE)
        self._failure: Mistake | None = None

    async def complete(self, messages: list[dict[str, Any]], schema: dict[str, Any] | None) -> str:
        chat, asked = self._chat, [self._chat.model, messages, schema]
        # A library that asks the same again could not use the first reply.
        if self._replies and (kept := await self._replies.recall(asked, twice=False)) is not None:
            return str(kept)
        request = Request(messages, chat.reply_tokens, schema=schema)

        async def attempt() -> tuple[Completion, Usage | None, str]:
            completion = await self._models.complete(await self._models.ready(chat), request)
            return completion, completion.usage, completion.text

        prompt = await asyncio.to_thread(self._counter.prompt, messages, ())
        completion = await self._paid(chat, prompt, request.cap, attempt)
        if completion.finish_reason == "length":
            raise Mistake(
                f"The model '{chat.model}' was cut off at {request.cap:,} tokens. "
                "Raise its 'reply_tokens' in greenroom.yaml."
            )
        text = self._secrets.hide(completion.text)
        if self._replies:
            await self._replies.keep(asked, text)
        return text

    async def embed(self, texts: list[str]) -> list[list[float]]:
        target, replies = self._embedder.endpoint, self._replies
        known = {} if replies else self._vectors
        for text in texts:
            if replies and (vector := await replies.recall([target.model, text])):
                known[text] = vector
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            prompt = await asyncio.to_thread(sum, map(self._counter.text, new))
            vectors = await self._paid(target, prompt, 0, partial(self._embedded, new))
            for text, vector in zip(new, vectors, strict=True):
                known[text] = vector
                if replies:
                    await replies.keep([target.model, text], vector)
        return [known[text] for text in texts]

    async def _embedded(self, texts: list[str]) -> tuple[list[list[float]], Usage | None, str]:
        return *await self._embedder.embed(texts), ""

    async def _paid(
        self,
        target: Endpoint,
        prompt: int,
        cap: int,
        attempt: Callable[[], Awaitable[tuple[T, Usage | None, str]]],
    ) -> T:
        """`attempt` gives its result, the bill, and the text to count if there is no bill."""
        tries = itertools.count(1)
        async with self._room:
            while not self._failure:
                try:
                    return await self._once(target, prompt, cap, attempt)
                except Mistake as mistake:
                    self._failure = mistake
                except ModelFailure as failure:
                    if failure.lasting or failure.overflow or (tried := next(tries)) == TRIES:
                        self._failure = self._explained(failure)
                    else:
                        wait = tried if failure.retry_after is None else failure.retry_after
                        await asyncio.sleep(min(wait, LONGEST_WAIT))
            raise self._failure

    async def _once(
        self,
        target: Endpoint,
        prompt: int,
        cap: int,
        attempt: Callable[[], Awaitable[tuple[T, Usage | None, str]]],
    ) -> T:
        meter = self._meter
        call = await meter.reserve(target.model, target.price, ceil(prompt * FIRST_MARGIN), cap)
        try:
            result, usage, written = await attempt()
        except BaseException as error:
            unbilled = isinstance(error, ModelFailure) and error.refused
            await (meter.settle(call) if unbilled else meter.lose(call))
            raise
        if usage:
            await meter.settle(call, usage.prompt_tokens, usage.output)
        else:
            await meter.settle(call, prompt, min(self._counter.text(written), cap), counted=True)
        return result

    def _explained(self, failure: ModelFailure) -> Mistake:
        quoted = shorten(self._secrets.hide_in_error(failure.quoted), 300)
        cure = SMALLER if failure.overflow else failure.cure
        return Mistake(" ".join(filter(None, [failure.cause, quoted and f"({quoted})", cure])))
