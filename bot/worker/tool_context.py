"""The `Workbench` of a meeting: what built-in tools may read in it, and do to it."""

from functools import partial

from bot.storage import files
from bot.tools.tool import Attachments, Tool
from bot.worker.agent_context import AgentContext
from bot.worker.task_tools import task_tool


class MeetingToolContext(AgentContext):
    async def attachments(self) -> Attachments:
        names = await files.names(self.store, self.log.id)
        return {name: partial(files.load, self.store, self.log.id, name) for name in names}

    async def keep(self, picture: bytes) -> str:
        assert self.execution
        await files.keep(
            self.store, self.log.id, name := f"picture-{self.execution.id + 1}.png", picture
        )
        return name

    def task_tool(self, name: str) -> Tool | None:
        return task_tool(name, self)
