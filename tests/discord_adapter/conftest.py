import pytest

from adapters.discord.permissions import PERMISSIONS
from tests.chat.conftest import team as team
from tests.doubles.discord import Discord


@pytest.fixture
async def chat():
    """A server that gave the app just what its invite link asks for."""
    async with Discord(permissions=sum(PERMISSIONS.values())) as chat:
        yield chat
        assert (chat.violations, chat.pings, chat.previews) == ([], [], [])
