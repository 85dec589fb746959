"""`greenroom erase` and `expire`."""

import sys

import typer

from adapters.cli.bootstrap import with_any_config, with_app
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import tell
from bot.app import App, erasure
from bot.errors import UserError
from bot.project import Project
from bot.text import counted, printable


def erase(name: str, with_audit: bool, yes: bool) -> None:
    """Says what would be erased and, once the person agrees, erases it."""
    found, about = with_any_config(lambda app: erasure.describe(app, name, with_audit=with_audit))
    if not yes:
        if not sys.stdin.isatty():
            raise UserError(f"{printable(about)}\nNothing was erased. To erase it, add --yes.")
        typer.confirm(f"{printable(about)}\nErase it for good?", abort=True)

    async def work(app: App) -> None:
        print(await erasure.erase(app, current_user(), found, with_audit=with_audit, tell=tell))

    with_any_config(work, read_only=False)


def expire() -> None:
    """Removes what has expired. It needs a good config, or the defaults might remove too much."""
    expired = with_app(App(Project()), erasure.expire)
    print(
        f"Removed {counted(expired.conversations, 'conversation')}, "
        f"{counted(expired.experiments, 'experiment')} and {counted(expired.audits, 'audit')}."
    )
