"""What `greenroom.yaml` holds."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from bot.base_models import UserWritten
from bot.project.config.access import Access
from bot.project.config.alerts import Alerts
from bot.project.config.approvals import Approvals
from bot.project.config.caps import Caps
from bot.project.config.cron import zone_name
from bot.project.config.knowledge import KnowledgeEntry
from bot.project.config.models import ModelEntry
from bot.project.config.recall import Recall
from bot.project.config.retention import Retention
from bot.project.config.schedules import ScheduleEntry, ScheduleName
from bot.project.config.tools import (
    CodeExecutor,
    FileReader,
    ImageGenerator,
    McpServer,
    PythonTools,
    SourceName,
    WebFetch,
)
from bot.spaces.field_types import ChatId, ChatIds, Text

DEFAULT_SPACE = "expert-meeting"


def _currency_code(written: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", written):
        raise ValueError("give the currency's three-letter code, such as USD or EUR")
    return written.upper()


class Config(UserWritten):
    """The whole config file."""

    models: dict[Text, ModelEntry] = Field(default_factory=dict)
    image_reader: Text | None = None
    currency: Annotated[str, AfterValidator(_currency_code)] | None = None
    time_zone: Annotated[str, AfterValidator(zone_name)] = "UTC"
    default_space: Text = DEFAULT_SPACE
    channels: dict[ChatId, Text] = Field(default_factory=dict)
    mcp_servers: dict[SourceName, McpServer] = Field(default_factory=dict)
    python_tools: dict[SourceName, PythonTools] = Field(default_factory=dict)
    code_executor: CodeExecutor = CodeExecutor()
    web_fetch: WebFetch = WebFetch()
    file_reader: FileReader = FileReader()
    image_generator: ImageGenerator = ImageGenerator()
    knowledge_bases: dict[Text, KnowledgeEntry] = Field(default_factory=dict)
    caps: Caps = Caps()
    access: Access = Access()
    admins: ChatIds | None = None
    approvals: Approvals = Approvals()
    alerts: Alerts = Alerts()
    schedules: dict[ScheduleName, ScheduleEntry] = Field(default_factory=dict)
    recall: Recall = Recall()
    retention: Retention = Retention()
    minutes_to_channel: bool = False

    @property
    def counts_in_dollars(self) -> bool:
        """Whether money is in US dollars. Own prices with no `currency` may be in any currency."""
        if self.currency:
            return self.currency == "USD"
        prices = [self.image_generator.price, *(entry.price for entry in self.models.values())]
        return not any(price and (price.input or price.output) for price in prices)

    @property
    def listed_ids(self) -> set[str]:
        """The people and groups that the config gives a part to."""
        return {*(self.admins or ()), *self.approvals.everyone, *self.alerts.pinged}

    @property
    def sources(self) -> dict[str, McpServer | PythonTools]:
        return {**self.mcp_servers, **self.python_tools}
