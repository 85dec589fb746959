"""The `greenroom` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer
from typer import Option

import bot
from adapters.cli.commands import (
    experiments,
    knowledge,
    maintenance,
    meetings,
    project,
    records,
    schedules,
    service,
    spaces,
    tasks,
    tools,
)
from bot.errors import UserError

app = typer.Typer(
    help="Convene AI experts in a Slack or Discord thread, or here in the terminal.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

TOPICS = (
    *(meetings, records, maintenance, tasks, spaces, experiments),
    *(schedules, knowledge, tools, project, service),
)
for topic in TOPICS:
    app.add_typer(topic.app)


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"greenroom {bot.__version__}")
        raise typer.Exit


def main() -> None:
    """Runs the command line. A `UserError` is printed, and exits with status 2."""
    # Going over long-lived objects took a fifth of the CPU at the start, and more at the exit.
    gc.set_threshold(20_000, 20, 50)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="greenroom")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"{error.filename or 'The output'} can't be written: {error.strerror}.")
