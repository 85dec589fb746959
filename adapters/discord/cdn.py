"""Fetches files from Discord's own hosts, and from no other."""

import re

import aiohttp
from discord.http import Route
from yarl import URL

from adapters.chat.platform import OutcomeUnknownError, RateLimitError, RejectedError
from adapters.discord.transport import ProxyConnector, translated
from bot.app.attachments import MOST_BYTES

HOSTS = re.compile(r"cdn\.discordapp\.com|(media|images-ext-\d+)\.discordapp\.net")
TIMEOUT = aiohttp.ClientTimeout(total=60)


def is_discords(address: str) -> bool:
    """Whether an address is on Discord's CDN or media proxy, or is a file at DISCORD_API_URL."""
    try:
        url = URL(address)
        if url.origin() == URL(Route.BASE).origin():
            return url.path.startswith("/attachments/")
        return (url.scheme, url.port) == ("https", 443) and bool(HOSTS.fullmatch(url.host or ""))
    except ValueError:
        return False


async def download(url: str) -> bytes:
    """A file's content. An embed gives no size, so this stops once a file is too large to use."""
    content = bytearray()
    with translated():
        async with (
            aiohttp.ClientSession(connector=ProxyConnector(), timeout=TIMEOUT) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            if response.status == 429:
                raise RateLimitError(float(response.headers.get("Retry-After", 1)))
            if response.status != 200:
                failure = OutcomeUnknownError if response.status >= 500 else RejectedError
                raise failure(f"Discord answered {response.status}")
            while len(content) <= MOST_BYTES and (chunk := await response.content.readany()):
                content += chunk
    return bytes(content)
