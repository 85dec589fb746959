"""Commands that erase, back up and restore stored data."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()


@app.command()
def erase(
    name: Annotated[str, Argument(metavar="ID", help="A conversation's or an experiment's id.")],
    with_audit: Annotated[bool, Option("--audit", help="Its rows in the audit too.")] = False,
    yes: Annotated[bool, Option("--yes", help="Don't ask first.")] = False,
) -> None:
    """Erase a conversation for good. A meeting in it is stopped first."""
    from adapters.cli.handlers import erase

    erase.erase(name, with_audit, yes)


@app.command()
def expire() -> None:
    """Remove data that is older than 'retention' allows. Workers do this every hour."""
    from adapters.cli.handlers import erase

    erase.expire()


@app.command()
def backup(file: Annotated[Path, Argument(help="It is replaced if it exists.")]) -> None:
    """Write all that is stored to a file. Meetings can go on meanwhile."""
    from adapters.cli.handlers import backups

    backups.backup(file)


@app.command()
def restore(file: Annotated[Path, Argument(help="One that 'backup' wrote.")]) -> None:
    """Load a backup into an empty Redis, with all writes frozen."""
    from adapters.cli.handlers import backups

    backups.restore(file)
