"""Loads the parts of a registered platform. An SDK is slow to import, so only one in use is.

A platform's package has three modules, with the functions that are called from here:
`connection.create` and `connection.owner`, `doctor.checks` and `setup.instructions`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from bot.platforms import PLATFORMS, PlatformInfo
from bot.project import Project

if TYPE_CHECKING:
    from aiohttp import web

    from adapters.chat.context import ChatContext
    from adapters.chat.platform import Platform
    from bot.app.doctor.findings import Check


class Connection(Protocol):
    """Brings a platform's events to Greenroom."""

    def connect(
        self, context_for: Callable[["Platform"], "ChatContext"]
    ) -> AbstractAsyncContextManager["Platform"]:
        """Connects. Raises `UserError` for a bad setting, `PlatformError` if a retry may help."""

    def routes(self) -> list["web.RouteDef"]:
        """What it serves on the HTTP port."""

    async def is_up(self) -> bool:
        """Whether the platform's events can reach us right now."""


def configured(environment: Mapping[str, str]) -> list[PlatformInfo]:
    """The platforms that have a token."""
    return [each for each in PLATFORMS.values() if environment.keys() & set(each.tokens)]


def token_names() -> str:
    """The variables that would connect a platform, in words."""
    return ", or ".join(" and ".join(each.tokens) for each in PLATFORMS.values())


def connection(platform: PlatformInfo, environment: Mapping[str, str]) -> Connection:
    """A connection that is not opened yet."""
    return cast(Connection, import_module(f"{platform.package}.connection").create(environment))


async def owner(platform: PlatformInfo, environment: Mapping[str, str]) -> str:
    """Asks for the id of the workspace or application that the tokens belong to.

    Raises `UserError` for a bad token, and `PlatformError` if a retry may help.
    """
    return str(await import_module(f"{platform.package}.connection").owner(environment))


def checks(platform: PlatformInfo, project: Project, channels: Sequence[str]) -> list["Check"]:
    """What `doctor` asks the platform, about itself and about these channels."""
    return list(import_module(f"{platform.package}.doctor").checks(project, channels))


def instructions(
    platform: PlatformInfo, folder: Path, url: str | None
) -> tuple[str, dict[str, str]]:
    """The steps to set the platform up, and the files that `init` writes for it."""
    steps, files = import_module(f"{platform.package}.setup").instructions(folder, url)
    return steps, files
