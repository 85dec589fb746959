import os
from contextlib import aclosing

import pytest

from bot.knowledge.bases import Bases
from bot.llm.client import Models
from tests.knowledge.graphs import GraphModel

# `.ci/run --graphs` installs the libraries, and sets this.
collect_ignore = [] if os.environ.get("GRAPHRAG_PYTHON") else ["test_libraries.py"]


class Replicas:
    def __init__(self, folder, store):
        self.folder, self.store, self.models, self.made = folder, store, Models(), []

    def __call__(self):
        self.made.append(Bases(self.folder.project(), self.store.redis, self.models))
        return self.made[-1]

    async def aclose(self):
        for each in (*self.made, self.models):
            await each.close()


@pytest.fixture
async def replica(folder, store):
    """Each call gives the bases as another process would have them."""
    async with aclosing(Replicas(folder, store)) as replicas:
        yield replicas


@pytest.fixture
def bases(replica):
    return replica()


@pytest.fixture
async def model():
    async with GraphModel() as model:
        yield model
