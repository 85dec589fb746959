"""Shows in a thread that an agent is writing. This never holds up a post."""

import asyncio
from contextlib import suppress

from adapters.chat.delivery.sender import Sender
from adapters.chat.platform import PlatformError, RateLimitError
from adapters.chat.render.language import translator_of
from bot.cancellation import cancel, to_the_end
from bot.meeting.messages import status
from bot.meeting.steps import is_busy

SETTLE_SECONDS = 1  # what is over sooner is not shown
LEAST_GAP_SECONDS = 2


class TypingIndicator:
    """Keeps one thread's indicator in step with its meeting."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._shown = False

    async def __aenter__(self) -> None:
        self._task = asyncio.create_task(self._keep_up())

    async def __aexit__(self, error: object, *_: object) -> None:
        await to_the_end(cancel(self._task))
        if self._shown and not error:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._show(""), LEAST_GAP_SECONDS)

    async def _keep_up(self) -> None:
        log, platform, receipt = self._sender.log, self._sender.platform, self._sender.receipt
        shown, until, clock = ("", ""), 0.0, asyncio.get_running_loop().time
        while True:
            await asyncio.sleep(SETTLE_SECONDS)
            if self._sender.app.pacer.is_behind:
                continue
            state = log.state
            has_thread = bool(receipt.last) and not state.inbox.thread_wanted
            doing = status(state, translator_of(state)) if has_thread and is_busy(state) else ""
            # A platform takes the indicator down when we post.
            is_due = (doing, receipt.last) != shown or clock() > until
            if (doing or self._shown) and is_due:
                shown, until = (doing, receipt.last), clock() + platform.writing_seconds
                await asyncio.sleep(await self._show(doing))

    async def _show(self, doing: str) -> float:
        """Returns how long to wait before the next call."""
        self._shown = bool(doing)
        try:
            await self._sender.platform.show_writing(self._sender.log.state.place, doing)
        except PlatformError as error:
            return error.seconds if isinstance(error, RateLimitError) else 10 * LEAST_GAP_SECONDS
        return LEAST_GAP_SECONDS
