"""`App`: the parts of a running Greenroom, which every use case is given."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

from bot.project import Project
from bot.storage.delivery import DeliveryStore
from bot.storage.store import Store, open_store
from bot.worker.back_pressure import Pacer

if TYPE_CHECKING:
    from bot.knowledge.bases import Bases
    from bot.llm.client import Models
    from bot.tools.toolbox import Toolbox
    from bot.worker.driver import Driver


class App:
    """A front end uses only `project` and `delivery`. What is slow to import is made on demand."""

    store: Store  # while it is open

    def __init__(self, project: Project) -> None:
        self.project = project
        self.pacer = Pacer()
        self._closing = AsyncExitStack()

    @asynccontextmanager
    async def open(
        self, *, read_only: bool = False, to_restore: bool = False
    ) -> AsyncIterator[Self]:
        """Connects to Redis. Unless `read_only`, this release takes it over from an older one."""
        opened = open_store(self.project, read_only=read_only, to_restore=to_restore)
        async with opened as self.store, self._closing:
            yield self

    @cached_property
    def delivery(self) -> DeliveryStore:
        return DeliveryStore(self.store)

    @cached_property
    def models(self) -> "Models":
        from bot.llm.client import Models

        self._closing.push_async_callback((models := Models()).close)
        return models

    @cached_property
    def bases(self) -> "Bases":
        from bot.knowledge.bases import Bases

        bases = Bases(self.project, self.store.redis, self.models)
        self._closing.push_async_callback(bases.close)
        return bases

    @cached_property
    def toolbox(self) -> "Toolbox":
        from bot.tools.toolbox import Toolbox

        self._closing.push_async_callback(
            (toolbox := Toolbox(self.project, self.store.redis)).close
        )
        return toolbox

    @cached_property
    def driver(self) -> "Driver":
        from bot.worker.driver import Driver

        return Driver(self.project, self.store, self.models, self.bases, self.toolbox, self.pacer)
