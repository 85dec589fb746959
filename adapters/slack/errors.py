"""Slack's errors, as `PlatformError`s."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError

from adapters.chat.platform import (
    CannotPostError,
    MessageDeletedError,
    OutcomeUnknownError,
    PlatformError,
    RateLimitError,
    RejectedError,
    TokenRefusedError,
)

DELETED = "Its thread was deleted."
ARCHIVED = "The channel is archived."
REMOVED = "Greenroom is not in this channel. Invite it with /invite @Greenroom."
UNINSTALLED = "Slack no longer accepts SLACK_BOT_TOKEN. Install the app again."
GONE = {
    **dict.fromkeys(["thread_not_found", "cannot_reply_to_message"], DELETED),
    **dict.fromkeys(["is_archived", "is_inactive"], ARCHIVED),
    **dict.fromkeys(["not_in_channel", "channel_not_found"], REMOVED),
}
BAD_TOKEN = {"invalid_auth", "token_revoked", "token_expired", "account_inactive"}
TRANSIENT = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}


class MissingScopeError(RejectedError):
    """The app was not given a scope that the call needs."""

    def __init__(self, scope: str) -> None:
        super().__init__(f"the Slack app lacks the scope {scope}")
        self.scope = scope


@contextmanager
def translated() -> Iterator[None]:
    """Turns the errors of Slack's SDK and of the network into `PlatformError`s."""
    try:
        yield
    except SlackApiError as error:
        raise _platform_error(error.response) from None
    except (aiohttp.ClientError, SlackRequestError, OSError) as error:
        raise OutcomeUnknownError(f"Slack can't be reached ({type(error).__name__})") from None


def _platform_error(response: Any) -> PlatformError:
    status = getattr(response, "status_code", 500)
    data = response.data if isinstance(getattr(response, "data", None), dict) else {}
    code = data.get("error", "")
    if status == 429 or code in ("ratelimited", "rate_limited"):
        return RateLimitError(float(response.headers.get("Retry-After", 1)))
    if status >= 500 or code in TRANSIENT or not code:
        return OutcomeUnknownError(f"Slack answered {code or status}")
    if code in BAD_TOKEN:
        return TokenRefusedError(UNINSTALLED)
    if code == "message_not_found":
        return MessageDeletedError(code)
    if code in GONE or code.startswith("restricted_action"):
        return CannotPostError(GONE.get(code, f"Slack does not let Greenroom post here ({code})."))
    if code == "missing_scope":
        return MissingScopeError(str(data.get("needed")))
    return RejectedError(code)
