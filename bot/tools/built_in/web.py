"""Fetches a page's readable text, from public addresses only."""

import asyncio
import errno
import importlib
import re
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TYPE_CHECKING, Any

from yarl import URL

from bot.documents.formats import MEDIA_TYPES, PDF_START, format_of
from bot.documents.reading import text_of
from bot.errors import UserError
from bot.meeting.values import ErrorCode
from bot.proxies import proxy_for
from bot.text import shorten, well_formed
from bot.tools.tool import Result, Tool, failure

if TYPE_CHECKING:
    from aiohttp import AddrInfoType, ClientResponse
    from aiohttp.abc import AbstractResolver

SECONDS = 30
REDIRECTS = 5
MAX_PAGE = 5_000_000
MAX_DOCUMENT = 20_000_000

DESCRIPTION = """\
Fetch a public web address and get its readable text: HTML, plain text, JSON, PDF or an Office \
file. It doesn't search, sign in or run JavaScript."""

SCHEMA = {
    "type": "object",
    "properties": {"url": {"type": "string", "description": "A full http or https address."}},
    "required": ["url"],
    "additionalProperties": False,
}

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Python may call these global, yet clouds serve their metadata there.
INTERNAL = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


def web_fetch(
    allow: Sequence[str] = (), resolver: "AbstractResolver | None" = None, *, public: bool = True
) -> Tool:
    """Build the tool that fetches from the hosts and networks in `allow`, and from public ones."""
    guard = replace(Guard.allowing(allow), public=public)

    async def run(arguments: dict[str, Any]) -> Result:
        try:
            async with asyncio.timeout(SECONDS):
                page = await _download(arguments["url"].strip(), guard, resolver)
            text = await _readable(page)
        except TimeoutError:
            return failure("timeout", f"The page took over {SECONDS} seconds. Try another source.")
        except _Failed as failed:
            return failed.result
        return Result("ok", well_formed(text) or "The page has no text. It may need JavaScript.")

    return Tool("web_fetch", DESCRIPTION, SCHEMA, write=False, run=run)


@dataclass(frozen=True)
class Guard:
    """Decides which addresses may be fetched: public ones, and those that the config allows."""

    hosts: frozenset[str]
    networks: tuple[IPv4Network | IPv6Network, ...]
    public: bool = True

    @classmethod
    def allowing(cls, entries: Sequence[str]) -> "Guard":
        """Build a guard from a list of allowed host names and networks."""
        hosts, networks = set(), []
        for entry in entries:
            try:
                networks.append(ip_network(entry, strict=False))
            except ValueError:
                if not re.fullmatch(r"[\w.-]+", entry):
                    fix = "Use a host name, or a network such as 10.0.0.0/8."
                    raise UserError(f"web_fetch can't allow '{entry}'. {fix}") from None
                hosts.add(entry.lower().rstrip("."))
        return cls(frozenset(hosts), tuple(networks))

    def admits(self, host: str, address: str) -> bool:
        """Check whether we may connect to an IP address that a URL's host resolved to."""
        ip = _destination(ip_address(address))
        allowed = host.rstrip(".") in self.hosts or any(ip in net for net in self.networks)
        return allowed or (self.public and _is_public(ip))


def _destination(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Return the IPv4 address that an IPv6 address wraps, or else the address itself."""
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour or ip


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    if isinstance(ip, IPv6Address):
        return ip.is_global and ip in GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in INTERNAL)


class _Failed(Exception):
    def __init__(self, code: ErrorCode, text: str) -> None:
        self.result = failure(code, well_formed(text))


@dataclass(frozen=True)
class _Page:
    name: str
    kind: str
    charset: str | None
    content: bytes


async def _download(address: str, guard: Guard, resolver: "AbstractResolver | None") -> _Page:
    await asyncio.to_thread(importlib.import_module, "aiohttp")
    import aiohttp

    url = URL()
    try:
        for _ in range(REDIRECTS + 1):
            url = url.join(URL(address))
            async with _get(url, guard, resolver) as response:
                address = response.headers.get("Location", "")
                if not (address and 300 <= response.status < 400):
                    return await _receive(response)
    except (aiohttp.ClientError, ValueError) as error:
        if isinstance(error, OSError) and error.errno == errno.EACCES:
            raise _not_public(url.host) from None
        why = shorten(str(error), 300)
        if isinstance(error, aiohttp.InvalidURL) or not isinstance(error, aiohttp.ClientError):
            raise _Failed("bad_arguments", f"Bad URL: {why}") from None
        raise _Failed("unreachable", f"Can't fetch from {url.host}: {why}") from None
    raise _Failed("unreachable", f"The page redirects over {REDIRECTS} times. Try another source.")


@asynccontextmanager
async def _get(
    url: URL, guard: Guard, resolver: "AbstractResolver | None"
) -> AsyncIterator["ClientResponse"]:
    """Send one request with a new client, so that no cookie or connection is reused."""
    import aiohttp

    if url.scheme not in ("http", "https") or not (host := url.host):
        raise _Failed("bad_arguments", "Only full http:// and https:// addresses can be fetched.")

    # Checked when the socket is made, so an odd spelling or a second DNS answer can't bypass it.
    def guarded_socket(target: "AddrInfoType") -> socket.socket:
        family, kind, protocol, _, address = target
        if not guard.admits(host, str(address[0])):
            raise PermissionError(errno.EACCES, "Not a public address")
        return socket.socket(family, kind, protocol)

    if proxy := proxy_for(str(url)):
        await _check_before_proxy(host, guard, resolver or aiohttp.ThreadedResolver())
    connector = aiohttp.TCPConnector(
        resolver=resolver, socket_factory=None if proxy else guarded_socket
    )
    async with (
        aiohttp.ClientSession(connector=connector, proxy=proxy) as client,
        client.get(url, allow_redirects=False, headers={"User-Agent": "Greenroom"}) as response,
    ):
        yield response


async def _check_before_proxy(host: str, guard: Guard, resolver: "AbstractResolver") -> None:
    """The proxy makes the connection, so all that we can check is our own look-up of the name."""
    if host.rstrip(".") in guard.hosts:
        return
    try:
        found = await resolver.resolve(host, 0, socket.AF_UNSPEC)
    except OSError:
        why = f"{host} can't be looked up here, so it may be internal."
        raise _Failed("not_allowed", f"{why} It can be listed under 'web_fetch: allow'.") from None
    if not all(guard.admits(host, each["host"]) for each in found):
        raise _not_public(host)


def _not_public(host: str | None) -> _Failed:
    why = f"{host} isn't a public address, and the config doesn't allow it."
    return _Failed("not_allowed", f"{why} Use a public source.")


async def _receive(response: "ClientResponse") -> _Page:
    if response.status >= 300:
        code: ErrorCode = "not_found" if response.status in (404, 410) else "tool_error"
        status = shorten(f"{response.status} {response.reason}", 100)
        raise _Failed(code, f"The server answered {status}. Check the address, or try another.")
    content = bytearray()
    async for chunk in response.content.iter_any():  # already decompressed, a piece at a time
        content += chunk
        limit = MAX_DOCUMENT if content.startswith((PDF_START, b"PK")) else MAX_PAGE
        if len(content) > limit:
            raise _Failed("too_large", f"The page is over {limit // 10**6} MB. Find a smaller one.")
    name = response.url.name or "the page"
    return _Page(name, response.content_type, response.charset, bytes(content))


async def _readable(page: _Page) -> str:
    """A server's media type counts before the name: a code host shows 'main.py' as a web page."""
    is_text = page.kind.startswith("text/")
    kind = MEDIA_TYPES.get(page.kind) or ("text" if is_text else format_of(page.name))
    content = page.content
    if page.charset and is_text and not content.startswith(PDF_START):
        with suppress(LookupError, ValueError):  # an unknown charset may be a misspelt UTF-8
            # The byte order mark outranks a charset that the page itself declares.
            content = content.decode(page.charset, "replace").lstrip("\ufeff").encode("utf-8-sig")
    try:
        return await text_of(page.name, content, kind) if content else ""
    except UserError as error:
        raise _Failed("unsupported", str(error)) from None
