"""Model calls for indexing. Each is reserved first, settled after, and tried again if it fails."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from bot.errors import UserError
from bot.llm.embeddings import Embedder
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ModelError
from bot.llm.meter import Meter, metered
from bot.llm.model import Usage
from bot.llm.retries import next_wait
from bot.llm.tokens import TokenCounter
from bot.redaction import Secrets
from bot.storage.lease import stop_if_lost

T = TypeVar("T")

AT_ONCE = 4
LONGEST_WAIT = 60
TOO_LONG_FIX = "Choose a model with a longer context, or lower the base's 'passage_characters'."


class MeteredCalls:
    """Makes the calls of one run. After one has failed for good, no other starts."""

    def __init__(self, meter: Meter, secrets: Secrets, at_once: int | None = None) -> None:
        self.counter = TokenCounter()
        self._meter, self._secrets = meter, secrets
        self._semaphore = asyncio.Semaphore(at_once or AT_ONCE)
        self._failure: UserError | None = None

    async def embed(self, embedder: Embedder, texts: list[str]) -> list[list[float]]:
        """A vector for each text."""
        prompt = await asyncio.to_thread(sum, map(self.counter.text, texts))
        attempt = partial(embedder.attempt, texts)
        return await self.call(attempt, endpoint=embedder.endpoint, prompt=prompt, cap=0)

    async def call(
        self,
        attempt: Callable[[], Awaitable[tuple[T, Usage | None, str]]],
        *,
        endpoint: Endpoint,
        prompt: int,
        cap: int,
    ) -> T:
        """Makes a call, or raises `UserError`. `attempt` is what `metered` takes."""
        earlier = itertools.count()
        async with self._semaphore:
            while True:
                await stop_if_lost()  # or two processes would pay for one index
                if self._failure:
                    raise self._failure
                try:
                    return await metered(
                        attempt, meter=self._meter, endpoint=endpoint, prompt=prompt, cap=cap
                    )
                except UserError as error:
                    self._failure = error
                except ModelError as failure:
                    await self._wait_or_give_up(failure, next(earlier))

    async def _wait_or_give_up(self, failure: ModelError, earlier: int) -> None:
        wait = next_wait(
            failure.kind, earlier=earlier, refused=failure.refused, retry_after=failure.retry_after
        )
        if wait is None:
            fix = TOO_LONG_FIX if failure.kind == "too_long" else failure.cure
            self._failure = UserError(f"{failure.summary(self._secrets)} {fix}")
        else:
            await asyncio.sleep(min(wait, LONGEST_WAIT))
