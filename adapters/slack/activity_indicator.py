"""Shows that Greenroom is at work: with a reaction, and with a thread's status line."""

import time
import warnings
from collections import deque
from contextlib import suppress

from slack_sdk.web.async_client import AsyncWebClient

from adapters.chat.platform import PlatformError, RejectedError
from adapters.slack import blocks
from adapters.slack.call_guard import CallGuard
from adapters.slack.errors import MissingScopeError
from bot.meeting.values import Place

REACTION, HEARD = "eyes", "is reading…"
REACTIONS_A_MINUTE = 50  # Slack's limit for the workspace
REFUSED_SECONDS = 3600

# Its successor, agents.sessions.setStatus, takes a session's state, and no text such as a name.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")


class ActivityIndicator:
    """Sets the reaction and the status line, where the app is allowed to."""

    def __init__(self, client: AsyncWebClient, guard: CallGuard) -> None:
        self._client, self._guard = client, guard
        self._reacted = deque[float](maxlen=REACTIONS_A_MINUTE)
        self._has_status_line = True
        self._refused_until: dict[str, float] = {}  # by channel

    async def show_heard(self, place: Place, message: str) -> None:
        """Reacts to a message or, if that can't be done, sets the status line."""
        now = time.monotonic()
        if len(self._reacted) < REACTIONS_A_MINUTE or now > self._reacted[0] + 61:
            self._reacted.append(now)
            with suppress(PlatformError), self._guard.calling("reactions.add", "reactions:write"):
                await self._client.reactions_add(
                    channel=place.channel, timestamp=message, name=REACTION
                )
                return
        await self.show_status(place, HEARD)

    async def show_status(self, place: Place, status: str) -> None:
        """Sets a thread's status line. Where Slack refuses that, it is not asked again soon."""
        is_refused = time.monotonic() < self._refused_until.get(place.channel, 0)
        if is_refused or not (self._has_status_line and place.thread):
            return
        try:
            with self._guard.calling("assistant.threads.setStatus", "chat:write"):
                await self._client.assistant_threads_setStatus(
                    channel_id=place.channel, thread_ts=place.thread, status=blocks.escaped(status)
                )
        except MissingScopeError:
            self._has_status_line = False
        except RejectedError as error:
            if str(error) != "invalid_thread_ts":  # which is about this thread alone
                self._refused_until[place.channel] = time.monotonic() + REFUSED_SECONDS
            raise
