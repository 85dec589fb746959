"""Every address fetched here leads to the test's own server. Others meet only `Guard.admits`."""

import asyncio
import gzip
import socket

import pytest
from aiohttp import web as http
from aiohttp.abc import AbstractResolver
from aiohttp.test_utils import RawTestServer

from bot.errors import UserError
from bot.tools.built_in import web
from bot.tools.built_in.web import Guard, web_fetch
from tests.tools.samples import pdf

HTML = """<!doctype html><title>Tea</title><style>p {}</style><nav>Home</nav><script>x()</script>
<h1>Prices</h1><p>Green <b>tea</b>,
  茶<!-- note --></p><p hidden>Secret</p>Code:<pre>if a:
    b</pre><table><tr><th>Kind<th>Price<tr><td>Green<td>3</table>"""


class Loopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        found = {"hostname": host, "host": "127.0.0.1", "port": port}
        return [{**found, "family": socket.AF_INET, "proto": 0, "flags": socket.AI_NUMERICHOST}]

    async def close(self):
        pass


class Site:
    def __init__(self):
        self.pages, self.requests = {}, []
        self.server = RawTestServer(self.answer)

    async def answer(self, request):
        self.requests.append(request)
        if request.path == "/slow":
            await asyncio.Event().wait()
        return http.Response(**self.pages.get(request.path, {"status": 404}))

    def url(self, path="/", host="site.test"):
        return f"http://{host}:{self.server.port}{path}"

    def redirect(self, path, to):
        self.pages[path] = {"status": 302, "headers": {"Location": to, "Set-Cookie": "a=b"}}


@pytest.fixture
async def site():
    site = Site()
    async with site.server:
        yield site


async def fetch(url, allow=("site.test",)):
    return await web_fetch(allow, Loopback()).run({"url": url})


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        (
            "text/html; charset=gbk",
            HTML.encode("gbk"),
            "# Tea: Prices\nGreen tea, 茶\n\nCode:\n\n```\nif a:\n    b\n```\n\n"
            "| Kind | Price |\n| --- | --- |\n| Green | 3 |",
        ),
        ("text/html; charset=nonsense", b"<b>" * 2_000 + b"deep", "deep"),
        ("text/html", b"<script>x()</script>", "The page has no text. It may need JavaScript."),
        ("text/plain; charset=latin-1", b"caf\xe9  <b>", "café  <b>"),
        ("text/plain; charset=nonsense", b"plain", "plain"),
        ("application/json", b'{"a":  1}', '{"a":  1}'),
        ("application/pdf", pdf("Hello"), "[Page 1]\nHello"),
    ],
    ids=range(7),
)
async def test_gives_readable_text(site, kind, body, text):
    site.pages["/"] = {"body": body, "headers": {"Content-Type": kind}}
    assert (await fetch(site.url())).text == text


@pytest.mark.parametrize(
    "host", ["other.test", "127.0.0.1", "[::ffff:127.0.0.1]", "0x7f.1", "2130706433", "127.1"]
)
async def test_a_private_address_is_not_reached_directly_or_by_redirect(site, host):
    site.redirect("/", site.url("/inner", host))
    # aiohttp itself refuses the numeric shorthands.
    code = "bad_arguments" if host in ("2130706433", "127.1") else "not_allowed"
    assert (await fetch(site.url("/inner", host))).code == code
    assert (await fetch(site.url())).code == code
    assert [request.path for request in site.requests] == ["/"]


async def test_follows_redirects_with_no_cookies(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url(host="127.0.0.1"))
    monkeypatch.setenv("no_proxy", "site.test")
    site.redirect("/", "/next")
    site.pages["/next"] = {"text": "here"}
    assert (await fetch(site.url(), ["127.0.0.0/8"])).text == "here"
    assert [request.raw_path for request in site.requests] == ["/", "/next"]
    assert "Cookie" not in site.requests[1].headers


async def test_failures_have_codes(site):
    site.redirect("/loop", "/loop")
    site.redirect("/ftp", site.url().replace("http", "ftp"))
    bomb = gzip.compress(bytes(web.MAX_PAGE + 1))
    site.pages["/bomb"] = {"body": bomb, "headers": {"Content-Encoding": "gzip"}}
    site.pages["/garbled"] = {"body": b"not gzip", "headers": {"Content-Encoding": "gzip"}}
    site.pages["/picture"] = {"body": b"\x89PNG\0", "content_type": "image/png"}
    site.pages["/down"] = {"status": 503}
    codes = {
        "/loop": "unreachable",
        "/ftp": "bad_arguments",
        "/bomb": "too_large",
        "/garbled": "unreachable",
        "/picture": "unsupported",
        "/down": "tool_error",
        "/missing": "not_found",
    }
    assert {path: (await fetch(site.url(path))).code for path in codes} == codes


async def test_a_slow_page_times_out(site, monkeypatch):
    monkeypatch.setattr(web, "SECONDS", 0.05)
    assert (await fetch(site.url("/slow"))).code == "timeout"


@pytest.mark.parametrize("url", ["", "site.test", "http://", "http://[", "http://a:b"])
async def test_a_bad_url_is_a_bad_argument(url):
    assert (await fetch(url)).code == "bad_arguments"


def test_only_public_addresses_are_admitted():
    private = """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.0.0.100
        192.168.1.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:0.0.0.0
        64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1 fc00::1 fe80::1%1 fec0::1 ff0e::1"""
    public = ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8", "2002:808:808::"]
    guard = Guard.allowing([])
    assert [ip for ip in [*private.split(), *public] if guard.admits("a.test", ip)] == public


def test_hosts_and_networks_can_be_allowed():
    guard = Guard.allowing(["Wiki.test", "10.0.0.0/8"])
    assert guard.admits("wiki.test.", "192.168.1.1")
    assert guard.admits("a.test", "::ffff:10.1.2.3")
    assert not guard.admits("not.wiki.test", "192.168.1.1")
    with pytest.raises(UserError, match="Use a host name"):
        Guard.allowing(["10.0.0.0/33"])


async def test_through_a_proxy_the_guard_still_holds(monkeypatch):
    proxy = Site()
    proxy.pages["/"] = {"text": "Through the proxy."}
    async with proxy.server:
        monkeypatch.setenv("http_proxy", proxy.url(host="127.0.0.1"))
        monkeypatch.setenv("no_proxy", "")
        refused = await web_fetch((), Loopback()).run({"url": "http://wiki.test/"})
        assert (refused.code, proxy.requests) == ("not_allowed", [])
        fetched = await web_fetch(["wiki.test"], Loopback()).run({"url": "http://wiki.test/"})
    assert (fetched.text, proxy.requests[0].host) == ("Through the proxy.", "wiki.test")
