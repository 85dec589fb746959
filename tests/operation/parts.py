"""What an operator has to hand: a Redis of their own, and a process's port."""

import asyncio
from contextlib import suppress

import aiohttp
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

from bot.storage.embedded_redis import _binary
from tests.doubles.model import Say
from tests.doubles.slack import Slack
from tests.support import eventually, free_port

# For what has nothing to do with the platform.
on_slack = pytest.mark.parametrize("chat", [Slack], ids=["slack"], indirect=True)


class OwnRedis:
    def __init__(self, folder):
        self.port, self.path = free_port(), folder.path / "redis"
        self.path.mkdir()
        self.client = redis.Redis.from_url(f"redis://127.0.0.1:{self.port}")
        folder.env["REDIS_URL"] = f"redis://127.0.0.1:{self.port}"

    async def start(self):
        flags = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --appendfsync always"
        self.process = await asyncio.create_subprocess_exec(
            _binary(), *flags.split(), cwd=self.path, stdout=asyncio.subprocess.DEVNULL
        )

        def answers():
            with suppress(redis.ConnectionError):
                return self.client.ping()

        await eventually(answers)

    async def stop(self):
        if self.process.returncode is None:
            self.process.kill()
        await self.process.wait()
        self.client.close()


class Port:
    """That of the next process to start in the folder."""

    def __init__(self, folder):
        self.number = folder.env["GREENROOM_HTTP_PORT"] = str(free_port())

    async def get(self, path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self.number}{path}") as response:
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.text())

    async def readiness(self, status):
        """Waits for this status, and returns the body that came with it."""

        async def has_status():
            with suppress(aiohttp.ClientConnectionError):
                found, body = await self.get("/readyz")
                return found == status and body

        return await eventually(has_status)

    async def metrics(self):
        """Our samples, as {"name:label": value}."""
        _, text = await self.get("/metrics")
        return {
            ":".join(
                [sample.name.removeprefix("greenroom_"), *sample.labels.values()]
            ): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name.startswith("greenroom_")
        }


def asks_for(tool):
    return Say("It is down.", [(f"ops__{tool}", {"service": "api"})])
