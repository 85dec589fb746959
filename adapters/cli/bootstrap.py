"""What every command that reaches Redis starts with."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import structlog

from adapters.cli.logs import set_up_logging
from bot import tracing
from bot.app import App, StorageError, diagnosis, spaces
from bot.errors import UserError
from bot.meeting.values import Place
from bot.project import Project
from bot.text import suggest

T = TypeVar("T")

logger = structlog.get_logger()

TURN_TRACING_ON = {
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    "OTEL_TRACES_EXPORTER",
}


def with_app(
    app: App,
    work: Callable[[App], Awaitable[T]],
    *,
    read_only: bool = False,
    to_restore: bool = False,
) -> T:
    """Does the work while the app is open."""

    async def opened() -> T:
        async with app.open(read_only=read_only, to_restore=to_restore):
            return await work(app)

    set_up_logging(app.project)
    set_up_tracing(app.project)
    try:
        return asyncio.run(opened())
    except StorageError as error:
        cause = app.project.secrets.hide_in_error(str(error))
        sys.exit(f"{diagnosis(error)} What it had stored can be resumed. ({cause})")


def set_up_tracing(project: Project) -> None:
    """Starts sending spans, if the environment or `.env` says where to."""
    given = {name: text for name, text in project.environment.items() if name.startswith("OTEL_")}
    is_off = given.get("OTEL_SDK_DISABLED") == "true" or given.get("OTEL_TRACES_EXPORTER") == "none"
    if is_off or tracing.backend or not given.keys() & TURN_TRACING_ON:
        return
    os.environ.update(given)
    try:
        from adapters.cli.otel import OtelBackend
    except ModuleNotFoundError:
        logger.warning("OTEL_* is set, but tracing needs the extra 'otel': pip install \".[otel]\"")
    else:
        tracing.backend = OtelBackend(project)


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


def with_any_config(
    work: Callable[[App], Awaitable[T]], *, read_only: bool = True, to_restore: bool = False
) -> T:
    """Like `with_app`, for commands that must work even if the config is broken."""
    project = Project()
    project.config_file.tolerate_faults()
    return with_app(App(project), work, read_only=read_only, to_restore=to_restore)
