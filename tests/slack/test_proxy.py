"""Every connection to Slack goes through the proxy, unless NO_PROXY says otherwise."""

import asyncio
import contextlib
from urllib.parse import urlsplit

import pytest

from tests.doubles.model import Say


@pytest.fixture
async def proxied(chat, model, monkeypatch):
    """A proxy that leads only to the double. Yields all that clients have sent through it."""
    sent, writers = bytearray(), []

    async def pipe(reader, writer, record):
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while data := await reader.read(2**16):
                record.extend(data)
                writer.write(data)

    async def relay(reader, writer):
        # The double's server takes a proxy's form of a request as it is.
        answers, onward = await asyncio.open_connection("127.0.0.1", urlsplit(chat.url).port)
        writers.extend([writer, onward])
        await asyncio.gather(pipe(reader, onward, sent), pipe(answers, writer, bytearray()))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    monkeypatch.setenv("no_proxy", urlsplit(model.url).netloc)
    yield sent
    server.close()
    for writer in writers:
        writer.close()


async def meeting_with_files(team, model):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Say("Why.", [("ops__roll_back", {"service": "x" * 2000})])]
    await team.card(await team.mention("It is down", files={"a.log": b"boom"}), "Approve")
    assert {"download", "file contents"} <= set(team.chat.calls)


async def test_the_api_the_socket_and_files_use_the_proxy(proxied, team, chat, model):
    await meeting_with_files(team, model)
    for path in "/api/chat.postMessage", "/link", "/files/", "/upload/":
        assert f" {urlsplit(chat.url).netloc}{path}".encode() in (
            proxied.replace(b"http://", b"").replace(b"ws://", b"")
        )


async def test_no_proxy_is_honoured(proxied, team, model, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    await meeting_with_files(team, model)
    assert proxied == b""
