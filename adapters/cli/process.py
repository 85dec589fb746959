"""What every command that reaches Redis starts with."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

from redis.exceptions import RedisError

from adapters.cli.logs import set_up_logging
from bot.project import Project
from bot.storage.store import Store, open_store

T = TypeVar("T")


def with_store(
    project: Project, work: Callable[[Store], Awaitable[T]], *, read_only: bool = False
) -> T:
    async def opened() -> T:
        async with open_store(project, read_only=read_only) as store:
            return await work(store)

    set_up_logging(project)
    try:
        return asyncio.run(opened())
    except RedisError as error:
        cause = project.secrets.hide_in_error(str(error))
        sys.exit(f"Redis stopped answering: {cause} What it had stored can be resumed.")


def with_records(work: Callable[[Store], Awaitable[T]], *, read_only: bool = True) -> T:
    """For commands that only read or stop, and so must work even if the config is broken."""
    project = Project()
    project.tolerate_config()
    return with_store(project, work, read_only=read_only)
