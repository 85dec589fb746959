"""What every command that reaches Redis starts with."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from redis.exceptions import RedisError

from bot.project import Project
from bot.runtime.store import Store, open_store

T = TypeVar("T")


def with_store(project: Project, work: Callable[[Store], Awaitable[T]]) -> T:
    async def opened() -> T:
        async with open_store(project) as store:
            return await work(store)

    set_up_logging(project)
    try:
        return asyncio.run(opened())
    except RedisError as error:
        cause = project.secrets.hide_in_error(str(error))
        sys.exit(f"Redis stopped answering: {cause} What it had stored can be resumed.")


def with_records(work: Callable[[Store], Awaitable[T]]) -> T:
    """For commands that only read or stop, and so must work even if the config is broken."""
    project = Project()
    project.tolerate_config()
    return with_store(project, work)


class _Discreet(structlog.stdlib.ProcessorFormatter):
    """Every line, ours or a library's, passes through here."""

    project: Project

    def format(self, record: logging.LogRecord) -> str:
        return self.project.secrets.hide_in_error(super().format(record))


def set_up_logging(project: Project) -> None:
    project.config  # noqa: B018  # a broken config is reported now, and not from within a log line
    stamps: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    # Rich's tracebacks would print local variables, and secrets among them.
    renderer = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    formatter = _Discreet(processor=renderer, foreign_pre_chain=stamps)
    formatter.project = project
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("adapters", "bot"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("slack_bolt").setLevel(logging.ERROR)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # we report its failures ourselves
