"""`greenroom knowledge`."""

import typer

app = typer.Typer()
