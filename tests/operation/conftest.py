import pytest

from tests.chat.conftest import chat, team  # noqa: F401
from tests.operation.parts import OwnRedis


@pytest.fixture
async def own_redis(folder):
    """One that a test may stop or set up badly. The folder uses it."""
    server = OwnRedis(folder)
    await server.start()
    yield server
    await server.stop()
