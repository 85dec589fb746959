import secrets

import cel  # noqa: F401  (so slow to import that a busy machine would miss Slack's three seconds)
import pytest

from bot.app import Caller, saved_spaces
from bot.meeting.values import Person, Place
from tests.api.conftest import api  # noqa: F401
from tests.chat.conftest import chat, team  # noqa: F401
from tests.support import role

HERE = Place("slack", "C0HERE000")
KIM = Caller(Person("slack:U0KIM0000", "Kim"), HERE)
LEE = Caller(Person("slack:U0LEE0000", "Lee"), HERE)

WISH = "a security review with an appsec engineer and a privacy lawyer"
DRAFTED = {
    "name": "Security Review",
    "description": "Finds the risks in a design.",
    "mode": "sequential",
    "rounds": 1,
    "roles": [
        role("Appsec engineer", boundary="Leave the law to others.", tools=["web_fetch"]),
        role("Privacy lawyer"),
    ],
}


def review(**keys):
    """Cy and Di, for one round and with no minutes."""
    roles = [role("Cy"), role("Di")]
    return {"name": "review", "roles": roles, "minutes": False, "limits": {"rounds": 1}, **keys}


async def save(app, written, caller=KIM):
    base = len(await saved_spaces.versions(app, caller.place, written["name"]))
    return await saved_spaces.save(app, caller, written, base=base, once=secrets.token_hex())


@pytest.fixture
def kim(team):  # noqa: F811
    """Kim of the team, in its channel."""
    return Caller(Person(team.id(team.kim), "Kim"), Place(team.chat.name, team.chat.channel))


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    monkeypatch.setattr("bot.app.service.TICK_SECONDS", 0.05)
