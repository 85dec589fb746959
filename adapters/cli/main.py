"""The commands and their flags. Each imports what it needs only when it runs, to start quickly."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import bot
from bot.errors import Mistake

app = typer.Typer(
    help="Convene AI experts in a Slack or Discord thread, or here in the terminal.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Use this as the default model. 'local' downloads a small one that needs no key.",
    ),
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set a variable. Repeats.")
]
Conversation = Annotated[str, Argument(help="A conversation's id, or the start of it.")]


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"greenroom {bot.__version__}")
        raise typer.Exit


@app.command()
def run(
    space: Annotated[str, Argument(help="The kind of meeting, such as expert-meeting.")],
    topic: Annotated[str | None, Argument(help="What it is about.")] = None,
    assignments: Assignments = None,
    roles: Annotated[
        list[str] | None, Option("--role", metavar="NAME", help="Seat only these roles. Repeats.")
    ] = None,
    topics: Annotated[
        Path | None, Option(metavar="FILE", help="Hold a meeting for each line of this file.")
    ] = None,
    jobs: Annotated[int, Option(min=1, max=100, help="How many of those at once.")] = 4,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Hold one meeting in the terminal, or one for each topic in a file."""
    if (topic is None) == (topics is None):
        raise Mistake("Give either a TOPIC or '--topics FILE'.")
    from adapters.cli import batch, holding

    planner = holding.Planner(space, assignments or [], roles or [], model)
    if topics:
        raise typer.Exit(batch.run(planner, topics, jobs, as_json))
    raise typer.Exit(holding.run(planner, topic or "", as_json))


@app.command()
def fork(
    conversation: Conversation,
    at: Annotated[int, Option(metavar="TURN", help="Keep the turns up to and with this one.")],
    hint: Annotated[str, Option(help="Something for the next speaker to read.")] = "",
    assignments: Assignments = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Go on from any turn, here, as a new conversation."""
    from adapters.cli import holding

    raise typer.Exit(holding.fork(conversation, at, hint, assignments or [], model, as_json))


@app.command()
def resume(
    conversation: Annotated[
        str | None, Argument(help="Left out: the terminal's latest unfinished meeting.")
    ] = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Take up a meeting that was interrupted, paused or failed."""
    from adapters.cli import holding

    raise typer.Exit(holding.resume(conversation, model, as_json))


@app.command()
def pause(conversation: Conversation) -> None:
    """Pause a meeting, wherever it runs, after the turn being written."""
    from adapters.cli import records

    records.pause(conversation)


@app.command()
def stop(conversation: Conversation) -> None:
    """Stop a meeting at once, wherever it runs."""
    from adapters.cli import records

    records.stop(conversation)


@app.command("list")
def list_(
    everything: Annotated[bool, Option("--all", help="Not only each task's latest.")] = False,
    as_json: Json = False,
) -> None:
    """List tasks and their conversations."""
    from adapters.cli import records

    records.list_all(everything, as_json)


@app.command()
def show(
    name: Annotated[str, Argument(metavar="ID", help="A conversation's or a task's id.")],
    as_json: Json = False,
) -> None:
    """Show a conversation or a task, with its participants."""
    from adapters.cli import records

    records.show(name, as_json)


@app.command()
def export(
    conversations: Annotated[list[str] | None, Argument(help="Left out: all of them.")] = None,
    form: Annotated[
        Literal["markdown", "jsonl", "openai", "camel"], Option("--format")
    ] = "markdown",
    space: Annotated[str | None, Option(help="Only this space's conversations.")] = None,
    truncated: Annotated[
        bool, Option("--include-truncated", help="In training formats too.")
    ] = False,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE")] = None,
) -> None:
    """Write conversations as Markdown, JSON Lines or training data."""
    from adapters.cli import exporting

    exporting.export(conversations or [], form, space, truncated, output)


@app.command()
def stats(as_json: Json = False) -> None:
    """Show endings, rounds and tokens for each space."""
    from adapters.cli import statistics

    statistics.show(as_json)


@app.command()
def audit(
    conversations: Annotated[list[str] | None, Argument(help="Left out: all of them.")] = None,
    form: Annotated[Literal["table", "jsonl", "csv"], Option("--format")] = "table",
    reads: Annotated[bool, Option("--reads", help="Reads too, not only writes.")] = False,
) -> None:
    """Show who asked for each write, who decided, and what came of it."""
    from adapters.cli import auditing

    auditing.audit(conversations or [], form, reads)


@app.command()
def freeze(lift: Annotated[bool, Option("--lift", help="Allow writes again.")] = False) -> None:
    """Block all writes, in every meeting, until the freeze is lifted."""
    from adapters.cli import auditing

    auditing.freeze(lift)


tools = typer.Typer(rich_markup_mode=None)
app.add_typer(tools, name="tools")


@tools.callback(invoke_without_command=True)
def list_tools(context: typer.Context, as_json: Json = False) -> None:
    """List the tools, each as a read or a write."""
    from adapters.cli import auditions

    if not context.invoked_subcommand:
        raise typer.Exit(auditions.list_tools(as_json))


@tools.command("try")
def try_tool(
    name: Annotated[str, Argument(help="As 'greenroom tools' lists it.")],
    arguments: Annotated[str, Argument(help="A JSON object.")] = "{}",
) -> None:
    """Run one tool alone. It asks first if the tool writes."""
    from adapters.cli import auditions

    raise typer.Exit(auditions.try_tool(name, arguments))


@app.command()
def serve(model: Model = None) -> None:
    """Connect each chat platform that has tokens, and run a worker."""
    from adapters.cli import serving

    serving.serve(model)


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(),
    url: Annotated[
        str | None, Option(help="Greenroom's public address, to use HTTP and not Socket Mode.")
    ] = None,
) -> None:
    """Write a project folder and the Slack manifest, and print the steps for each platform."""
    from adapters.cli import scaffold

    scaffold.init(folder, url)


@app.command()
def check(
    spaces: Annotated[list[str] | None, Argument(help="Left out: every file.")] = None,
) -> None:
    """Check the config and the spaces. It calls no model and needs no tokens."""
    from adapters.cli import checking

    raise typer.Exit(checking.check(spaces or []))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="greenroom")
    except Mistake as mistake:
        print(mistake, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"{error.filename or 'The output'} can't be written: {error.strerror}.")
