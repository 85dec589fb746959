"""Commands that run and check the service."""

from typing import Annotated

import typer
from typer import Option

from adapters.cli.commands.flags import Json, Model

app = typer.Typer()


@app.command()
def serve(model: Model = None) -> None:
    """Connect each chat platform that has tokens, and run a worker."""
    from adapters.cli.handlers import serve

    raise typer.Exit(serve.serve(model, chat=True))


@app.command()
def worker(model: Model = None) -> None:
    """Run model and tool calls for the replicas on the same Redis. Needs no chat tokens."""
    from adapters.cli.handlers import serve

    raise typer.Exit(serve.serve(model, chat=False))


@app.command()
def doctor(
    model: Model = None,
    timeout: Annotated[
        int | None,
        Option(
            min=1,
            metavar="SECONDS",
            help="How long to wait for each service. Left out: 15, and 600 for a model with tools.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check the tokens, channels, Redis, models and MCP servers, and say how to fix each."""
    from adapters.cli.handlers import doctor

    raise typer.Exit(doctor.doctor(model, timeout, as_json))
