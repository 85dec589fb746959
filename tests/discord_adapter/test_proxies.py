"""Every connection to Discord goes through the proxy in the environment."""

import asyncio
import base64
from contextlib import suppress

import pytest
from yarl import URL

from tests.operation.test_doctor import findings


class Proxy:
    """Passes requests on to the doubles, and keeps all that it was sent."""

    def __init__(self, chat):
        self.double, self.received, self.tasks = URL(chat.world.url), b"", set()

    async def serve(self, reader, writer):
        self.tasks.add(asyncio.current_task())
        line = await reader.readline()
        self.received += line
        port = URL(line.split()[1].decode()).port
        from_double, to_double = await asyncio.open_connection("127.0.0.1", port)
        to_double.write(line)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(self._up(reader, to_double), self._down(from_double, writer))

    async def _up(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                self.received += data
                writer.write(data)
        writer.close()

    async def _down(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()


@pytest.fixture
async def proxy(chat, monkeypatch):
    proxy = Proxy(chat)
    async with await asyncio.start_server(proxy.serve, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        monkeypatch.setenv("http_proxy", f"http://kim:pass@127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "")
        yield proxy
        for task in proxy.tasks:
            task.cancel()


async def test_the_api_the_gateway_webhooks_and_files_use_the_proxy(proxy, team, chat):
    await team.ended(await team.mention("Go", files={"api.log": b"pool exhausted"}))
    await chat.command(team.kim, "help")
    for start in ("api/v10/channels/", "gateway", "api/v10/webhooks/", "attachments/"):
        assert f"{proxy.double.port}/{start}".encode() in proxy.received
    assert f"{proxy.double.port}/api/v10/interactions/".encode() in proxy.received
    assert b"Proxy-Authorization: Basic " + base64.b64encode(b"kim:pass") in proxy.received


async def test_doctor_uses_the_proxy(proxy, team):
    await findings(team.folder)
    assert b"/api/v10/users/@me" in proxy.received


async def test_no_proxy_is_honoured(proxy, team, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    await team.ended(await team.mention("Go", files={"api.log": b"pool exhausted"}))
    assert proxy.received == b""
