"""Commands that run the service and look after it."""


import typer

from adapters.cli.commands.flags import Model

app = typer.Typer()


@app.command()
def serve(model: Model = None) -> None:
    """Connect each chat platform that has tokens, and run a worker."""
    from adapters.cli import serving

    serving.serve(model)
