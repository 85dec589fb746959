"""The model calls that a graph library asks for. Each is reserved first, and settled after."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from bot.errors import UserError
from bot.knowledge.reply_cache import ReplyCache
from bot.llm.client import Models
from bot.llm.embeddings import Embedder
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ModelError
from bot.llm.messages import AssistantMessage, Message, SystemMessage, UserMessage
from bot.llm.meter import Meter, metered
from bot.llm.model import Completion, ModelRequest, Usage
from bot.llm.retries import next_wait
from bot.llm.tokens import TokenCounter
from bot.secrets import Secrets

T = TypeVar("T")

AT_ONCE = 4
LONGEST_WAIT = 60
TOO_LONG_FIX = "Choose a model with a longer context, or lower the base's 'passage_characters'."


class GraphCalls:
    """Makes the model calls of one search or indexing run. After one fails, no other starts."""

    def __init__(
        self,
        models: Models,
        chat: Endpoint,
        embedder: Embedder,
        *,
        meter: Meter,
        secrets: Secrets,
        replies: ReplyCache | None,
    ) -> None:
        self._models = models
        self._chat = chat
        self._embedder = embedder
        self._meter = meter
        self._secrets = secrets
        self._replies = replies
        self._vectors: dict[str, list[float]] = {}  # a search may embed its query twice
        self._counter = TokenCounter()
        self._semaphore = asyncio.Semaphore(chat.calls_at_once or AT_ONCE)
        self._failure: UserError | None = None

    async def complete(self, messages: list[dict[str, Any]], schema: dict[str, Any] | None) -> str:
        """Return the chat model's reply, from the cache if possible."""
        chat, asked = self._chat, [self._chat.model, messages, schema]
        # If a library repeats a request, it could not use the first reply, so skip the cache.
        if self._replies and (kept := await self._replies.recall(asked, twice=False)) is not None:
            return str(kept)
        typed = list(map(_typed, messages))
        request = ModelRequest(messages=typed, cap=chat.reply_tokens, schema=schema)

        async def attempt() -> tuple[Completion, Usage | None, str]:
            completion = await self._models.complete(await self._models.ready(chat), request)
            return completion, completion.usage, completion.text

        prompt = await asyncio.to_thread(self._counter.prompt, request.messages)
        completion = await self._metered_call(chat, prompt, request.cap, attempt)
        if completion.stop == "cap":
            raise UserError(
                f"The model '{chat.model}' was cut off at {request.cap:,} tokens. "
                "Raise its 'reply_tokens' in greenroom.yaml."
            )
        if failure := completion.failure(chat.model):
            raise UserError(failure)
        text = self._secrets.hide(completion.text)
        if self._replies:
            await self._replies.keep(asked, text)
        return text

    async def embed(self, texts: list[str]) -> list[list[float]]:
        """Return a vector for each text. Only texts that are not cached are sent to the model."""
        target, replies = self._embedder.endpoint, self._replies
        known = {} if replies else self._vectors
        for text in texts:
            if replies and (vector := await replies.recall([target.model, text])):
                known[text] = vector
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            prompt = await asyncio.to_thread(sum, map(self._counter.text, new))
            vectors = await self._metered_call(target, prompt, 0, partial(self._embedded, new))
            for text, vector in zip(new, vectors, strict=True):
                known[text] = vector
                if replies:
                    await replies.keep([target.model, text], vector)
        return [known[text] for text in texts]

    async def _embedded(self, texts: list[str]) -> tuple[list[list[float]], Usage | None, str]:
        return *await self._embedder.embed(texts), ""

    async def _metered_call(
        self,
        target: Endpoint,
        prompt: int,
        cap: int,
        attempt: Callable[[], Awaitable[tuple[T, Usage | None, str]]],
    ) -> T:
        """Make a metered call, with retries. `attempt` returns its result, usage and reply text."""
        earlier = itertools.count()
        async with self._semaphore:
            while not self._failure:
                try:
                    return await metered(
                        attempt, meter=self._meter, endpoint=target, prompt=prompt, cap=cap
                    )
                except UserError as error:
                    self._failure = error
                except ModelError as failure:
                    await self._wait_or_give_up(failure, next(earlier))
            raise self._failure

    async def _wait_or_give_up(self, failure: ModelError, earlier: int) -> None:
        wait = next_wait(
            failure.kind, earlier=earlier, refused=failure.refused, retry_after=failure.retry_after
        )
        if wait is None:
            fix = TOO_LONG_FIX if failure.kind == "too_long" else failure.cure
            self._failure = UserError(f"{failure.summary(self._secrets)} {fix}")
        else:
            await asyncio.sleep(min(wait, LONGEST_WAIT))


def _typed(message: dict[str, Any]) -> Message:
    """Convert a message from OpenAI's format, which the libraries use."""
    kinds = {"system": SystemMessage, "assistant": AssistantMessage}
    typed: Message = kinds.get(message["role"], UserMessage)(message["content"])
    return typed
