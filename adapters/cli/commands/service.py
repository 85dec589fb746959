"""Commands that run and check the service."""

import gc
from typing import Annotated

import typer
from typer import Option

from adapters.cli.commands.flags import Json, Model

app = typer.Typer()


@app.command()
def serve(model: Model = None) -> None:
    """Connect each chat platform that has tokens, and run a worker."""
    raise typer.Exit(_serve(model, chat=True))


@app.command()
def worker(model: Model = None) -> None:
    """Run model and tool calls for the processes on the same Redis. Needs no chat tokens."""
    raise typer.Exit(_serve(model, chat=False))


def _serve(model: str | None, *, chat: bool) -> int:
    gc.disable()  # until all is loaded, which is then a fifth faster
    from adapters.cli.handlers import serve

    return serve.serve(model, chat=chat)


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


deployment = typer.Typer(rich_markup_mode=None)
app.add_typer(deployment, name="deployment")


@deployment.callback(invoke_without_command=True)
def show_deployment(context: typer.Context) -> None:
    """Show the Slack workspace and the Discord application that this Redis belongs to."""
    from adapters.cli.handlers import deployment

    if not context.invoked_subcommand:
        deployment.show()


@deployment.command()
def move() -> None:
    """Give this Redis to the workspace and application of this project's tokens."""
    from adapters.cli.handlers import deployment

    deployment.move()


@deployment.command()
def forget_replica() -> None:
    """Let writes run although Redis's replica is gone."""
    from adapters.cli.handlers import deployment

    deployment.forget_replica()
