import pytest

from adapters.slack.api import SlackApi
from adapters.slack.connection import open_session
from tests.chat.team import Team
from tests.doubles.slack import Slack


@pytest.fixture
async def chat():
    async with Slack() as chat:
        yield chat
        assert (chat.violations, chat.pings, chat.limited) == ([], [], [])


@pytest.fixture
async def team(chat, folder):
    team = Team(chat, folder)
    yield team
    await team.close()


@pytest.fixture
async def api(chat):
    """The platform alone, with no meetings behind it."""
    async with open_session() as session:
        api = SlackApi(chat.env["SLACK_BOT_TOKEN"], chat.env["SLACK_API_URL"], session)
        api.own_teams = [chat.workspace]
        yield api
        await api.directory.close()
