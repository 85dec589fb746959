"""Commands that run the service and look after it."""

import typer

from adapters.cli.commands.flags import Model

app = typer.Typer()


@app.command()
def serve(model: Model = None) -> None:
    """Connect each chat platform that has tokens, and run a worker."""
    from adapters.cli import serving

    serving.serve(model, chat=True)


@app.command()
def worker(model: Model = None) -> None:
    """Take model calls and tools for the replicas on the same Redis. Needs no chat tokens."""
    from adapters.cli import serving

    serving.serve(model, chat=False)
