"""`greenroom knowledge`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Json

app = typer.Typer()

bases = typer.Typer(
    help="Keep the documents that roles can search and cite.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(bases, name="knowledge")

Base = Annotated[str, Argument(help="The knowledge base's name.")]


@bases.command()
def add(
    base: Base,
    paths: Annotated[list[Path], Argument(help="Documents, source code, or folders of them.")],
) -> None:
    """Add documents to a base, or bring them up to date."""
    from adapters.cli.handlers import knowledge

    raise typer.Exit(knowledge.add(base, paths))


@bases.command("list")
def list_(
    base: Annotated[str | None, Argument(help="Left out: list the bases.")] = None,
    as_json: Json = False,
) -> None:
    """List the bases, or a base's documents."""
    from adapters.cli.handlers import knowledge

    knowledge.list_documents(base, as_json) if base else knowledge.list_bases(as_json)


@bases.command()
def search(
    base: Base, query: Annotated[list[str], Argument(help="Words.")], as_json: Json = False
) -> None:
    """Show the passages that a role would find."""
    from adapters.cli.handlers import knowledge

    knowledge.search(base, " ".join(query), as_json)


@bases.command()
def remove(
    base: Base,
    documents: Annotated[list[str] | None, Argument(help="As 'list' names them.")] = None,
    everything: Annotated[bool, Option("--all", help="Remove the whole base.")] = False,
) -> None:
    """Remove documents from a base."""
    from adapters.cli.handlers import knowledge

    knowledge.remove(base, documents or [], everything)


@bases.command()
def index(base: Base) -> None:
    """Bring a base's graph up to date, as 'add' does."""
    from adapters.cli.handlers import knowledge

    knowledge.index(base)
