import pytest

from bot.experiments.design import Design
from bot.experiments.planning import propose
from bot.experiments.records import ExperimentRecord
from bot.experiments.results import Results
from bot.experiments.running import work
from bot.meeting.values import HERE
from tests.support import role
from tests.worker.conftest import KIM

VARIABLES = {"tier": "string", "seats": {"type": "number", "default": 1}, "offer": 0}


@pytest.fixture
def proposed(folder):
    """Of the space `duo`, in which Ada has a private budget."""
    roles = [role("Ada", variables={"budget": 1}), role("Bob")]
    folder.space(shared_variables=VARIABLES, roles=roles)

    def proposed(**keys):
        topic = "" if "baseline" in keys else "Which price?"
        design = Design(**{"space": "duo", "topic": topic, **keys})
        return propose(folder.project(), design, HERE, KIM)

    return proposed


@pytest.fixture
def begin(proposed, store):
    async def begin(**keys):
        record = ExperimentRecord(store, proposed(**keys).experiment)
        assert await record.create()
        return record

    return begin


@pytest.fixture
def experiment(begin, driver):
    async def experiment(**keys):
        record = await begin(**keys)
        await work(driver, record)
        return Results(record.experiment, await record.runs())

    return experiment
