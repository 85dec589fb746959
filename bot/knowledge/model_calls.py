"""The model calls that a graph library asks for, with its replies cached."""

import asyncio
from typing import Any

from bot.errors import UserError
from bot.knowledge.metered_calls import MeteredCalls
from bot.knowledge.reply_cache import ReplyCache
from bot.llm.client import Models
from bot.llm.embeddings import Embedder
from bot.llm.endpoint import Endpoint
from bot.llm.messages import AssistantMessage, Message, SystemMessage, UserMessage
from bot.llm.meter import Meter
from bot.llm.model import Completion, ModelRequest, Usage
from bot.redaction import Secrets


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
        self._calls = MeteredCalls(meter, secrets, chat.calls_at_once)
        self._secrets = secrets
        self._replies = replies
        self._vectors: dict[str, list[float]] = {}  # a search may embed its query twice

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

        prompt = await asyncio.to_thread(self._calls.counter.prompt, request.messages)
        completion = await self._calls.call(attempt, endpoint=chat, prompt=prompt, cap=request.cap)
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
            vectors = await self._calls.embed(self._embedder, new)
            for text, vector in zip(new, vectors, strict=True):
                known[text] = vector
                if replies:
                    await replies.keep([target.model, text], vector)
        return [known[text] for text in texts]


def _typed(message: dict[str, Any]) -> Message:
    """Convert a message from OpenAI's format, which the libraries use."""
    kinds = {"system": SystemMessage, "assistant": AssistantMessage}
    typed: Message = kinds.get(message["role"], UserMessage)(message["content"])
    return typed
