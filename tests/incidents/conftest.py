import pytest

from tests.chat.conftest import chat, team  # noqa: F401
from tests.incidents.on_call import OnCall


@pytest.fixture
def on_call(team, model):  # noqa: F811
    """Only Kim may have been pinged, unless the test has taken the pings."""
    yield OnCall(team, model)
    assert set(team.pinged()) <= {team.kim}
