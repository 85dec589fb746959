"""`greenroom tools`, and `tools try`."""

import json
import sys

from adapters.cli.process import with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import printable
from adapters.terminal.views import print_json
from bot.errors import UserError
from bot.meeting.values import HERE
from bot.project import Project
from bot.project.config.tools import BUILT_IN_TOOLS
from bot.storage.freeze import frozen_by
from bot.storage.standalone_meter import StandaloneMeter
from bot.storage.store import Store
from bot.text import shorten, suggest
from bot.tools.tool import Attachments, Tool, exact
from bot.tools.toolbox import Toolbox


class _Alone(StandaloneMeter):
    """The `Workbench` outside any meeting."""

    def __init__(self, project: Project, store: Store) -> None:
        super().__init__(project, store, HERE, current_user(), "tools try")
        self.folder = project.data_folder / "pictures"

    async def attachments(self) -> Attachments:
        return {}

    async def warn(self, text: str) -> None:
        print(printable(text), file=sys.stderr)

    async def keep(self, picture: bytes) -> str:
        self.folder.mkdir(parents=True, exist_ok=True)
        (path := self.folder / "tried.png").write_bytes(picture)
        return str(path)

    def task_tool(self, name: str) -> None:
        return None


def list_tools(as_json: bool) -> int:
    project = Project()

    async def work(store: Store) -> int:
        toolbox, status = Toolbox(project), 0
        for origin in (*BUILT_IN_TOOLS, *project.config.sources):
            try:
                for tool in await toolbox.tools_of(origin, HERE, _Alone(project, store)):
                    _show(tool, as_json)
            except UserError as error:
                print(printable(project.secrets.hide_in_error(str(error))), file=sys.stderr)
                status = 2
        await toolbox.close()
        return status

    return with_store(project, work)


def try_tool(name: str, written: str) -> int:
    project = Project()

    async def work(store: Store) -> int:
        toolbox, context = Toolbox(project), _Alone(project, store)
        try:
            tool = await _find(project, toolbox, context, name)
            arguments = exact(written, tool.schema)
            if tool.write:
                await _confirm(store, tool, arguments)
            result = await tool.run(json.loads(arguments))
        finally:
            await toolbox.close()
        if context.tokens:
            print(f"{context.tokens:,} tokens", file=sys.stderr)
        if result.outcome == "ok":
            print(printable(project.secrets.hide(result.text)))
            return 0
        why = printable(project.secrets.hide_in_error(result.text))
        unknown = tool.write and result.outcome == "unknown"
        print(
            f"{'Outcome unknown' if unknown else 'Failed'} ({result.code}): {why}", file=sys.stderr
        )
        return 1

    return with_store(project, work)


async def _find(project: Project, toolbox: Toolbox, context: _Alone, name: str) -> Tool:
    try:
        tools = {t.name: t for t in await toolbox.tools_of(name.partition(".")[0], HERE, context)}
    except UserError as error:
        raise UserError(printable(project.secrets.hide_in_error(str(error)))) from None
    if name not in tools:
        known = tools or [*BUILT_IN_TOOLS, *(f"{each}.TOOL" for each in project.config.sources)]
        raise UserError(f"There is no tool '{name}'. {suggest(name, known)}")
    return tools[name]


async def _confirm(store: Store, tool: Tool, arguments: str) -> None:
    if not sys.stdin.isatty():
        raise UserError(f"{tool.name} writes, and nobody is at the keyboard to approve that.")
    print(
        printable(f"{tool.name} writes. Run it with {arguments}? [y/N] "),
        end="",
        file=sys.stderr,
        flush=True,
    )
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("It was not run.")
    if by := await frozen_by(store):
        raise UserError(f"It was not run: {by} has frozen all writes.")


def _show(tool: Tool, as_json: bool) -> None:
    kind = "write" if tool.write else "read"
    if as_json:
        line = {"type": "tool", "name": tool.name, "kind": kind, "description": tool.description}
        return print_json(line | {"schema": tool.schema})
    print(printable(f"{kind:<6}{tool.name:<28} {shorten(tool.description, 70)}"))
