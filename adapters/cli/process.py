"""What every command that reaches Redis starts with."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from adapters.cli.logs import set_up_logging
from bot.app import App, StorageError, spaces
from bot.errors import UserError
from bot.meeting.values import Place
from bot.project import Project
from bot.text import suggest

T = TypeVar("T")


def with_app(app: App, work: Callable[[App], Awaitable[T]], *, read_only: bool = False) -> T:
    """Does the work while the app is open."""

    async def opened() -> T:
        async with app.open(read_only=read_only):
            return await work(app)

    set_up_logging(app.project)
    try:
        return asyncio.run(opened())
    except StorageError as error:
        cause = app.project.secrets.hide_in_error(str(error))
        sys.exit(f"Redis stopped answering: {cause} What it had stored can be resumed.")


def project_with_space(name: str, place: Place, model: str | None = None) -> Project:
    """The project, with the place's saved spaces unless one of its own has this name."""
    project = Project(model=model)
    if project.spaces.has(name):
        return project
    try:
        return with_app(App(project), partial(spaces.project_in, place=place), read_only=True)
    except UserError as error:
        fix = suggest(name, project.spaces.names)
        raise UserError(f"There is no space '{name}' in the project. {fix}\n{error}") from None


def with_any_config(work: Callable[[App], Awaitable[T]], *, read_only: bool = True) -> T:
    """Like `with_app`, for commands that must work even if the config is broken."""
    project = Project()
    project.config_file.tolerate_faults()
    return with_app(App(project), work, read_only=read_only)
