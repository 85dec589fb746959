"""Turns Discord's failures into ours, before discord.py can send anything again by itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
import discord
from yarl import URL

from adapters.chat.platform import (
    CannotPostError,
    MessageDeletedError,
    OutcomeUnknownError,
    PlatformError,
    RateLimitError,
    RejectedError,
    TokenRefusedError,
)
from bot.proxies import proxy_for

UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, UNKNOWN_WEBHOOK = 10003, 10008, 10015
ALREADY_ANSWERED, UNKNOWN_INTERACTION = 40060, 10062
NO_PERMISSION, ARCHIVED, HAS_THREAD = 50013, 50083, 160004

GONE = {
    UNKNOWN_CHANNEL: "Its thread was deleted.",
    10004: "Greenroom was removed from the server.",
    50001: "Greenroom was removed from this channel, or lacks the permission View Channel.",
    50007: "This person takes no direct messages from Greenroom.",
    160005: "Its thread is locked.",
}

MESSAGES = re.compile(r"/channels/\d+/messages(/\d+)?$|/webhooks/\d+/[^/]+(/messages/\d+)?$")


class ProxyConnector(aiohttp.TCPConnector):
    """Sends each request through the proxy that the environment names for its address.

    discord.py ignores the environment, and its own setting is one proxy for all of its hosts.
    """

    def __init__(self) -> None:
        super().__init__(limit=0)

    async def connect(
        self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any
    ) -> aiohttp.connector.Connection:
        if proxy := proxy_for(str(req.url)):
            req.update_proxy(URL(proxy), None, None)
        return await super().connect(req, *args, **kwargs)


def single_attempts() -> aiohttp.TraceConfig:
    """HTTP hooks that stop discord.py from retrying a post by itself, which has no setting.

    It would resend after a 502, though the post may have arrived, and it would sleep through a rate
    limit while holding a lock.
    """

    def is_ours(method: str, url: URL) -> bool:
        return method in ("POST", "PATCH", "DELETE") and MESSAGES.search(url.path) is not None

    async def answered(_: Any, __: Any, call: aiohttp.TraceRequestEndParams) -> None:
        response = call.response
        if is_ours(call.method, call.url) and (response.status == 429 or response.status >= 500):
            response.close()
            if response.status == 429:
                raise RateLimitError(float(response.headers.get("Retry-After", 1)))
            raise OutcomeUnknownError(f"Discord answered {response.status}")

    async def broken(_: Any, __: Any, call: aiohttp.TraceRequestExceptionParams) -> None:
        if is_ours(call.method, call.url) and isinstance(call.exception, OSError):
            raise _unreachable(call.exception)

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(answered)
    trace.on_request_exception.append(broken)
    return trace


@contextmanager
def translated(permission: str = "") -> Iterator[None]:
    """Turns Discord's errors into `PlatformError`s, naming `permission` if it is missing."""
    try:
        yield
    except discord.HTTPException as error:
        raise _platform_error(error, permission) from None
    except (aiohttp.ClientError, OSError) as error:
        raise _unreachable(error) from None


def _platform_error(error: discord.HTTPException, permission: str) -> PlatformError:
    if error.status == 429:
        return RateLimitError(float(error.response.headers.get("Retry-After", 1)))
    if error.status >= 500:
        return OutcomeUnknownError(f"Discord answered {error.status}")
    if error.status == 401:
        return TokenRefusedError("Discord no longer accepts DISCORD_TOKEN.")
    if error.code == UNKNOWN_MESSAGE:
        return MessageDeletedError("the message was deleted")
    if error.code in GONE:
        return CannotPostError(GONE[error.code])
    if error.code == NO_PERMISSION and permission.startswith(("Send", "Create")):
        return CannotPostError(f"Greenroom lacks the permission {permission}.")
    if error.code == NO_PERMISSION and permission:
        return RejectedError(f"Greenroom lacks the permission {permission}")
    return RejectedError(error.text)


def _unreachable(error: BaseException) -> OutcomeUnknownError:
    """The error's own text may hold a webhook's address, which is a secret."""
    return OutcomeUnknownError(f"Discord can't be reached ({type(error).__name__})")
