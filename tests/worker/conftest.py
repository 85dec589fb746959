import pytest

from bot.meeting.values import TERMINAL, Person, Place
from bot.meeting_setup import plan

KIM = Person("terminal:kim", "kim")


@pytest.fixture
def convene(folder, store):
    async def convene(topic="Shard?", space="duo", **more):
        project = folder.project()
        planned = plan(project, project.spaces.get(space), Place(TERMINAL), KIM, topic, **more)
        return await planned.open(store)

    folder.space()
    return convene


@pytest.fixture
def meet(convene, driver):
    """Holds a meeting until it ends or waits, and returns its log."""

    async def meet(on_text=None, **more):
        log = await convene(**more)
        await driver.drive(log, on_text)
        return log

    return meet
