import json

import aiohttp
import pytest

from tests.chat.conftest import chat, team  # noqa: F401
from tests.operation.parts import Port
from tests.support import eventually

TOKEN = "a-token-for-the-api"


class Client:
    """A program that uses the API."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port.number}"

    def request(self, method, path, body=None, token=TOKEN, **headers):
        data = body if isinstance(body, bytes | None) else json.dumps(body)
        headers = {"Authorization": f"Bearer {token}", **headers}
        return aiohttp.request(method, self.url + path, data=data, headers=headers)

    async def call(self, method, path, body=None, **options):
        async with self.request(method, path, body, **options) as response:
            return response.status, await response.json(content_type=None)

    async def start(self, **body):
        status, answer = await self.call(
            "POST", "/meetings", {"space": "duo", "topic": "Shard?"} | body
        )
        assert status == 202, answer
        return answer["conversation"]

    async def events(self, meeting, after=""):
        """Each event's id and data, until the stream closes."""
        path, headers = f"/meetings/{meeting}/events", {"Last-Event-ID": after}
        async with self.request("GET", path, **headers) as response:
            events = (await response.text()).split("\n\n")[:-1]
        fields = (dict(line.split(": ", 1) for line in event.split("\n")) for event in events)
        return [(each["id"], json.loads(each["data"])) for each in fields if "id" in each]

    async def reaches(self, meeting, status):
        async def is_there():
            return (await self.call("GET", f"/meetings/{meeting}"))[1]["status"] == status

        await eventually(is_there)


@pytest.fixture
async def api(team):  # noqa: F811
    port = Port(team.folder)
    team.folder.env |= {"GREENROOM_API_TOKEN": TOKEN, "GREENROOM_HTTP_HOST": "127.0.0.1"}
    await team.serve()
    return Client(port)
