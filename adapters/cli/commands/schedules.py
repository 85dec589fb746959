"""`greenroom schedule`."""

import typer

app = typer.Typer()
