"""What `greenroom.yaml` holds."""

from pydantic import Field

from bot.config.alerts import Alerts
from bot.config.approvals import Approvals
from bot.config.caps import Caps
from bot.config.knowledge import KnowledgeEntry
from bot.config.models import ModelEntry
from bot.config.retention import Retention
from bot.config.schedules import ScheduleEntry, ScheduleName
from bot.config.tools import (
    FileReader,
    ImageGenerator,
    McpServer,
    PythonTools,
    SourceName,
    WebFetch,
)
from bot.frozen import Written
from bot.spaces.kinds import ChatId, ChatIds, Text


class Config(Written):
    models: dict[Text, ModelEntry] = Field(default_factory=dict)
    channels: dict[ChatId, Text] = Field(default_factory=dict)
    mcp_servers: dict[SourceName, McpServer] = Field(default_factory=dict)
    python_tools: dict[SourceName, PythonTools] = Field(default_factory=dict)
    web_fetch: WebFetch = WebFetch()
    file_reader: FileReader = FileReader()
    image_generator: ImageGenerator = ImageGenerator()
    knowledge_bases: dict[Text, KnowledgeEntry] = Field(default_factory=dict)
    caps: Caps = Caps()
    admins: ChatIds | None = None
    approvals: Approvals = Approvals()
    alerts: Alerts = Alerts()
    schedules: dict[ScheduleName, ScheduleEntry] = Field(default_factory=dict)
    retention: Retention = Retention()
    minutes_to_channel: bool = False

    @property
    def sources(self) -> dict[str, McpServer | PythonTools]:
        return {**self.mcp_servers, **self.python_tools}
