"""Commands that read stored data."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Json

app = typer.Typer()


@app.command("list")
def list_(
    everything: Annotated[bool, Option("--all", help="Not only each task's latest.")] = False,
    as_json: Json = False,
) -> None:
    """List tasks and their conversations."""
    from adapters.cli.handlers import conversations

    conversations.list_all(everything, as_json)


@app.command()
def show(
    name: Annotated[str, Argument(metavar="ID", help="A conversation's or a task's id.")],
    as_json: Json = False,
) -> None:
    """Show a conversation or a task, with its participants."""
    from adapters.cli.handlers import conversations

    conversations.show(name, as_json)


@app.command()
def search(
    words: Annotated[list[str], Argument(metavar="WORDS")],
    channel: Annotated[str | None, Option(help="Left out: the terminal's own meetings.")] = None,
    as_json: Json = False,
) -> None:
    """Search a channel's minutes."""
    from adapters.cli.handlers import search

    search.search(" ".join(words), channel, as_json)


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
    private: Annotated[bool, Option("--private", help="Include private variables.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE")] = None,
) -> None:
    """Write conversations as Markdown, JSON Lines or training data."""
    from adapters.cli.handlers import export

    export.export(
        conversations or [],
        form=form,
        space=space,
        truncated=truncated,
        private=private,
        output=output,
    )


@app.command()
def stats(as_json: Json = False) -> None:
    """Show endings and rounds for each space, and where the money went."""
    from adapters.cli.handlers import stats

    stats.show(as_json)


@app.command()
def audit(
    conversations: Annotated[list[str] | None, Argument(help="Left out: all of them.")] = None,
    form: Annotated[Literal["table", "jsonl", "csv"], Option("--format")] = "table",
    reads: Annotated[bool, Option("--reads", help="Reads too, not only writes.")] = False,
) -> None:
    """Show who asked for each write, who decided, and what came of it."""
    from adapters.cli.handlers import audit

    audit.audit(conversations or [], form, reads)
