import asyncio
import gc
import socket
import sys
import time

import pytest
import redis
from hypothesis import settings

from bot.app import App
from bot.storage.embedded_redis import embedded_redis
from bot.upkeep.retention import DAY
from tests.doubles.model import Model
from tests.support import KEY, Folder

QUICK = ("experiments", "llm", "markdown", "meeting", "mesalogo", "schedules", "spaces", "tests")
LONGEST_TEST_SECONDS = 120

gc.set_threshold(20_000, 20, 50)  # as the command does
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in QUICK and "redis_server" not in item.fixturenames:
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *rest, **named):
        assert host in (None, "localhost", "127.0.0.1", b"127.0.0.1"), f"a test reached for {host}"
        return resolve(host, *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(autouse=True)
def own_shop(monkeypatch):
    """Or the next test would import this one's module of tools."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("shop", None)


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("redis")) as url:
        yield url


@pytest.fixture
def same_day():
    """Waits for midnight UTC if it is near, since spend is counted by the day and the month."""
    if (left := -time.time() % DAY) < LONGEST_TEST_SECONDS:
        time.sleep(left)


@pytest.fixture
def db(redis_server, same_day):
    """A client of the real Redis, which is empty before each test and checked after it."""
    with redis.Redis.from_url(redis_server, decode_responses=True) as client:
        client.flushall()
        yield client
        assert [key for key in client.scan_iter() if not key.startswith("{greenroom}:")] == []


@pytest.fixture
async def model():
    async with Model() as model:
        yield model


@pytest.fixture
async def folder(tmp_path, model, db, redis_server):
    env = {
        "OPENAI_BASE_URL": model.url,
        "OPENAI_API_KEY": KEY,
        "GREENROOM_MODEL": "test-model",
        "REDIS_URL": redis_server,
    }
    folder = Folder(tmp_path, env)
    yield folder
    await asyncio.wait_for(folder.end_processes(), 10)


@pytest.fixture
async def app(folder):
    async with App(folder.project()).open() as app:
        yield app


@pytest.fixture
def store(app):
    return app.store


@pytest.fixture
async def driver(folder, store):
    """With a project of its own, so it sees the settings that earlier fixtures have made."""
    async with App(folder.project()).open() as app:
        app.store = store
        yield app.driver
