"""Commands that write or check the project folder."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bot.errors import UserError

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(),
    url: Annotated[
        str | None, Option(help="Greenroom's public address, to use HTTP and not Socket Mode.")
    ] = None,
) -> None:
    """Write a project folder and the Slack manifest, and print the steps for each platform."""
    from adapters.cli.handlers import init

    init.init(folder, url)


@app.command()
def check(
    spaces: Annotated[list[str] | None, Argument(help="Left out: every file.")] = None,
    prompts: Annotated[
        bool, Option("--prompts", help="Print the agents' system prompts, as a meeting sends them.")
    ] = False,
    topic: Annotated[
        str | None, Option(help="With --prompts: the topic, which may also decide their language.")
    ] = None,
) -> None:
    """Check the config and the spaces. It calls no model and needs no tokens."""
    if prompts:
        from adapters.cli.handlers.prompts import show_prompts

        raise typer.Exit(show_prompts(spaces or [], topic))
    if topic is not None:
        raise UserError("--topic only changes the prompts. Add --prompts.")
    from adapters.cli.handlers import check

    raise typer.Exit(check.check(spaces or []))


@app.command("import")
def import_(
    path: Annotated[Path, Argument(help="A folder of MesaLogo's seed files, or one of them.")],
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files that differ from the data.")
    ] = False,
) -> None:
    """Turn MesaLogo's seed files into spaces, roles and rules in the project folder."""
    from adapters.cli.handlers import import_seeds

    raise typer.Exit(import_seeds.import_from(path, overwrite))
