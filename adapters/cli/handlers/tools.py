"""`greenroom tools`, and `tools try`, `login` and `logout`."""

import sys

from adapters.cli.bootstrap import with_app
from adapters.json_lines import print_json
from adapters.terminal.keyboard import agrees, current_user
from adapters.terminal.render import tell
from bot.app import App
from bot.app.tools import Tool, ToolTrial
from bot.errors import UserError
from bot.project import Project
from bot.project.config.tools import BUILT_IN_TOOLS
from bot.text import printable, shorten


def list_tools(as_json: bool) -> int:
    """Lists every tool. Returns the exit status, which is 2 if a source can't be loaded."""

    async def work(app: App) -> int:
        trial, status = ToolTrial(app, current_user(), tell), 0
        for origin in (*BUILT_IN_TOOLS, *app.project.config.sources):
            try:
                for tool in await trial.tools_of(origin):
                    _show(tool, as_json)
            except UserError as error:
                tell(str(error))
                status = 2
        return status

    return with_app(App(Project()), work)


def try_tool(name: str, written: str) -> int:
    """Runs one tool, and returns the exit status."""

    async def work(app: App) -> int:
        trial, secrets = ToolTrial(app, current_user(), tell), app.project.secrets
        try:
            tool, result = await trial.run(name, written, _confirm)
        except UserError as error:
            raise UserError(printable(str(error))) from None
        if trial.tokens:
            tell(f"{trial.tokens:,} tokens")
        if result.outcome == "ok":
            print(printable(secrets.hide(result.text)))
            return 0
        how = "Outcome unknown" if tool.write and result.outcome == "unknown" else "Failed"
        tell(f"{how} ({result.code}): {secrets.hide_in_error(result.text)}")
        return 1

    return with_app(App(Project()), work)


def log_in(server: str) -> None:
    """Logs in to a server."""
    from bot.app import tool_logins

    with_app(App(Project()), lambda app: tool_logins.log_in(app, server))
    print(f"Logged in to '{server}'. Agents now act there with this account's rights.")


def log_out(server: str) -> None:
    """Logs out of a server."""
    from bot.app import tool_logins

    with_app(App(Project()), lambda app: tool_logins.log_out(app, server))
    print(f"Logged out of '{server}'.")


def _confirm(tool: Tool, arguments: str) -> None:
    if not sys.stdin.isatty():
        raise UserError(f"{tool.name} writes, and nobody is at the keyboard to approve that.")
    if not agrees(f"{tool.name} writes. Run it with {arguments}?"):
        raise UserError("It was not run.")


def _show(tool: Tool, as_json: bool) -> None:
    kind = "write" if tool.write else "read"
    if as_json:
        line = {"type": "tool", "name": tool.name, "kind": kind, "description": tool.description}
        conditions = {"reads_when": tool.reads_when} if tool.reads_when else {}
        return print_json(line | {"schema": tool.schema} | conditions)
    kind = "both" if tool.reads_when else kind
    print(printable(f"{kind:<6}{tool.name:<28} {shorten(tool.description, 70)}"))
