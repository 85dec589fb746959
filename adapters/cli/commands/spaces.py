"""`greenroom space`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Channel, Json, Model
from bot.errors import UserError

app = typer.Typer()
space = typer.Typer(
    help="Make and keep the spaces that are saved in a channel, or in the terminal.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(space, name="space")

Name = Annotated[str, Argument(help="As 'greenroom space list' shows it.")]
Number = Annotated[int | None, Argument(metavar="[VERSION]", help="As 'history' shows it.")]
File = Annotated[Path | None, Option("--file", metavar="FILE", help="Take it from this file.")]
Yes = Annotated[bool, Option("--yes", help="Save it without asking.")]


@space.command()
def new(
    sentence: Annotated[list[str] | None, Argument(help="Who meets, and for what.")] = None,
    file: File = None,
    channel: Channel = None,
    model: Model = None,
    yes: Yes = False,
) -> None:
    """Draft a space from a sentence or a file, preview it, and save it."""
    if bool(sentence) == bool(file):
        raise UserError("Give either a SENTENCE or '--file FILE'.")
    from adapters.cli.handlers import spaces

    spaces.new(" ".join(sentence or []), file, channel=channel, model=model, yes=yes)


@space.command("list")
def list_(channel: Channel = None, as_json: Json = False) -> None:
    """List the saved spaces."""
    from adapters.cli.handlers import spaces

    spaces.list_all(channel, as_json)


@space.command()
def show(name: Name, version: Number = None, channel: Channel = None) -> None:
    """Show a space, without its private values."""
    from adapters.cli.handlers import spaces

    spaces.show(name, version, channel)


@space.command()
def edit(name: Name, file: File = None, channel: Channel = None, yes: Yes = False) -> None:
    """Edit a space in $EDITOR, preview it, and save it as a new version."""
    from adapters.cli.handlers import spaces

    spaces.edit(name, file, channel=channel, yes=yes)


@space.command()
def history(name: Name, channel: Channel = None, as_json: Json = False) -> None:
    """List a space's versions, with their authors."""
    from adapters.cli.handlers import spaces

    spaces.history(name, channel, as_json)


@space.command()
def revert(name: Name, version: Number = None, channel: Channel = None) -> None:
    """Bring back an earlier version, by default the one before the latest."""
    from adapters.cli.handlers import spaces

    spaces.revert(name, version, channel)


@space.command()
def delete(name: Name, channel: Channel = None) -> None:
    """Delete a space. Its history stays, so 'revert' brings it back."""
    from adapters.cli.handlers import spaces

    spaces.delete(name, channel)


@space.command()
def export(
    name: Name,
    version: Number = None,
    channel: Channel = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Left out: standard output.")
    ] = None,
) -> None:
    """Write a space out as a file for the project folder, with its private values."""
    from adapters.cli.handlers import spaces

    spaces.export(name, version, channel, output)
