"""`greenroom experiment`."""

import typer

app = typer.Typer()
