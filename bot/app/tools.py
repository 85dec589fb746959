"""Listing and trying tools outside any meeting. For the terminal."""

import json
from collections.abc import Callable
from dataclasses import replace

from bot.app.application import App
from bot.app.write_freeze import frozen_by
from bot.errors import UserError
from bot.meeting.tools.arguments import checked_arguments
from bot.meeting.values import HERE, Person
from bot.project.config.tools import BUILT_IN_TOOLS
from bot.storage.standalone_meter import StandaloneMeter
from bot.text import suggest
from bot.tools.tool import Attachments, Result, Tool

__all__ = ["Tool"]


class ToolTrial(StandaloneMeter):
    """Runs tools for a person. It is also their `ToolContext`, and counts their `tokens`."""

    may_keep_files = True

    def __init__(self, app: App, by: Person, tell: Callable[[str], None]) -> None:
        super().__init__(app.project, app.store, HERE, by, "tools try")
        self._app, self._tell = app, tell

    async def tools_of(self, origin: str) -> list[Tool]:
        """The tools of a source in the config, or the built-in tool of that name."""
        try:
            return await self._app.toolbox.tools_of(origin, HERE, self)
        except UserError as error:
            raise UserError(self._project.secrets.hide_in_error(str(error))) from None

    async def run(
        self, name: str, written: str, confirm: Callable[[Tool, str], None]
    ) -> tuple[Tool, Result]:
        """Runs a tool with arguments in JSON. For a write, `confirm` raises unless approved."""
        tools = {tool.name: tool for tool in await self.tools_of(name.partition(".")[0])}
        if not (tool := tools.get(name)):
            sources = (f"{each}.TOOL" for each in self._project.config.sources)
            known = tools or [*BUILT_IN_TOOLS, *sources]
            raise UserError(f"There is no tool '{name}'. {suggest(name, known)}")
        arguments = checked_arguments(written, tool.schema)
        tool = replace(tool, write=tool.writes(json.loads(arguments)))
        if tool.write:
            confirm(tool, arguments)
            if by := await frozen_by(self._app):
                raise UserError(f"It was not run: {by} has frozen all writes.")
        result = await tool.run(json.loads(arguments))
        for file in result.files:
            self._tell(f"File: {self._save('files', file.name, file.content)}")
        return tool, result

    async def attachments(self) -> Attachments:
        return {}

    async def warn(self, text: str) -> None:
        self._tell(text)

    async def keep(self, picture: bytes) -> str:
        return self._save("pictures", "tried.png", picture)

    def meeting_files(self) -> None:
        return None

    def task_tool(self, name: str) -> None:
        return None

    def _save(self, folder: str, name: str, content: bytes) -> str:
        path = self._project.data_folder / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return str(path)
