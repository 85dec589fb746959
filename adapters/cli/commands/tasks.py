"""Commands about what a task keeps between its meetings."""

from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Channel, Json

app = typer.Typer()

Space = Annotated[str, Argument(help="The task's space.")]


@app.command("set")
def set_(
    space: Space,
    assignments: Annotated[
        list[str], Argument(metavar="NAME=VALUE...", help="A private variable is ROLE.NAME.")
    ],
    channel: Channel = None,
) -> None:
    """Set a task's variables, for its running and its later meetings."""
    from adapters.cli.handlers import task_data

    task_data.set_values(space, channel, assignments)


@app.command("vars")
def vars_(
    space: Space,
    channel: Channel = None,
    private: Annotated[bool, Option("--private", help="Show private values too.")] = False,
    history: Annotated[bool, Option("--history", help="Show each change, oldest first.")] = False,
    as_json: Json = False,
) -> None:
    """Show a task's variables, and who set them."""
    from adapters.cli.handlers import task_data

    task_data.list_values(space, channel, private, history, as_json)


@app.command()
def memory(
    space: Space,
    channel: Channel = None,
    erase: Annotated[str | None, Option(metavar="ID", help="Erase this note, or 'all'.")] = None,
    as_json: Json = False,
) -> None:
    """List what a task's agents remember, or erase it."""
    from adapters.cli.handlers import task_data

    task_data.notes(space, channel, erase, as_json)
