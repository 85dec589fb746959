"""Spares Slack the calls that are known to fail, where no shared rate limiter does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from adapters.chat.platform import RateLimitError
from adapters.slack.errors import MissingScopeError, translated


class CallGuard:
    """Remembers, in this process, which scopes the app lacks and which methods have to wait."""

    def __init__(self) -> None:
        self.lacking_scopes: set[str] = set()
        self._not_before: dict[str, float] = {}

    @contextmanager
    def calling(self, method: str, scope: str) -> Iterator[None]:
        """Translates a call's errors. Raises at once if Slack would only repeat its last one."""
        if scope in self.lacking_scopes:
            raise MissingScopeError(scope)
        if (wait := self._not_before.get(method, 0) - time.monotonic()) > 0:
            raise RateLimitError(wait)
        try:
            with translated():
                yield
        except RateLimitError as error:
            self._not_before[method] = time.monotonic() + error.seconds
            raise
        except MissingScopeError as error:
            self.lacking_scopes.add(error.scope)
            raise
