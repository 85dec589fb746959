"""What built-in tools may read and change in a meeting."""

from functools import partial

from bot.meeting.tools.calls import may_change_task
from bot.meeting.values import has_files
from bot.storage import files
from bot.tools.tool import Attachments, MeetingFiles, Tool
from bot.worker.agent_context import AgentContext
from bot.worker.task_tools import task_tool


class MeetingToolContext(AgentContext):
    """Gives an agent's tools access to the meeting's files and its task."""

    async def attachments(self) -> Attachments:
        names = await files.names(self.store, self.log.id)
        return {
            files.own_name(name): partial(files.load, self.store, self.log.id, name)
            for name in sorted(names, key=lambda name: name.startswith(files.MADE))
            if not name.startswith(files.SHOWN)
        }

    async def keep(self, picture: bytes) -> str:
        assert self.execution
        name = f"picture-{self.execution.id + 1}.png"
        await files.keep(self.store, self.log.id, name, picture)
        return name

    @property
    def may_keep_files(self) -> bool:
        return may_change_task(self.log.state, self.turn)

    def meeting_files(self) -> MeetingFiles | None:
        if not has_files(self.role):
            return None
        state, tools = self.log.state, self.role.all_tools
        may_write = "write_file" in tools and self.may_keep_files
        return MeetingFiles(state.files.texts(), may_write)

    def task_tool(self, name: str) -> Tool | None:
        return task_tool(name, self)
