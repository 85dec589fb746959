import pytest

from tests.chat.conftest import chat as chat
from tests.chat.conftest import team as team
from tests.incidents.on_call import OnCall


@pytest.fixture
def on_call(team, model):
    """Only Kim may have been pinged, unless the test has taken the pings."""
    yield OnCall(team, model)
    assert set(team.pinged()) <= {team.kim}
