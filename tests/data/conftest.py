import time

import pytest

from bot.storage.store import open_store
from bot.upkeep import retention
from bot.upkeep.retention import DAY
from tests.chat.conftest import chat, team  # noqa: F401
from tests.data.parts import open_shop
from tests.experiments.conftest import begin, experiment, proposed  # noqa: F401
from tests.schedules.conftest import works  # noqa: F401
from tests.worker.conftest import (
    convene,  # noqa: F401
    meet,  # noqa: F401
)


@pytest.fixture
def shop(folder, convene):  # noqa: F811
    open_shop(folder)


@pytest.fixture
def after(folder):
    """What a replica removes, so many days from now."""

    async def after(days):
        async with open_store(project := folder.project()) as store:
            return await retention.expire(project, store, time.time() + days * DAY)

    return after
