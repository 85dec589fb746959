import pytest

from tests.chat.team import Team
from tests.doubles.discord import Discord
from tests.doubles.slack import Slack


@pytest.fixture(params=[Slack, Discord], ids=["slack", "discord"])
async def chat(request):
    """Every scenario runs on each platform, and ends with nobody pinged and no limit broken."""
    async with request.param() as chat:
        yield chat
        assert (chat.violations, chat.pings, chat.previews) == ([], [], [])


@pytest.fixture
async def team(chat, folder):
    team = Team(chat, folder)
    yield team
    await team.close()
