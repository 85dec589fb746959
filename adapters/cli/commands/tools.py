"""Commands about tools and writes."""

from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Json

app = typer.Typer()


@app.command()
def freeze(lift: Annotated[bool, Option("--lift", help="Allow writes again.")] = False) -> None:
    """Block all writes, in every meeting, until the freeze is lifted."""
    from adapters.cli.handlers import freeze

    freeze.set_freeze(lift)


tools = typer.Typer(rich_markup_mode=None)
app.add_typer(tools, name="tools")


@tools.callback(invoke_without_command=True)
def list_tools(context: typer.Context, as_json: Json = False) -> None:
    """List the tools, each as a read or a write."""
    from adapters.cli.handlers import tools

    if not context.invoked_subcommand:
        raise typer.Exit(tools.list_tools(as_json))


@tools.command("try")
def try_tool(
    name: Annotated[str, Argument(help="As 'greenroom tools' lists it.")],
    arguments: Annotated[str, Argument(help="A JSON object.")] = "{}",
) -> None:
    """Run one tool alone. It asks first if the tool writes."""
    from adapters.cli.handlers import tools

    raise typer.Exit(tools.try_tool(name, arguments))


Server = Annotated[str, Argument(help="A name under 'mcp_servers'.")]


@tools.command()
def login(server: Server) -> None:
    """Log in to a remote MCP server in the browser. Every process then has its tokens."""
    from adapters.cli.handlers import tools

    tools.log_in(server)


@tools.command()
def logout(server: Server) -> None:
    """Delete a remote MCP server's tokens."""
    from adapters.cli.handlers import tools

    tools.log_out(server)
