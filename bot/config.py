"""What `greenroom.yaml` holds."""

import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bot.frozen import Written
from bot.meeting.values import Policy, Timing
from bot.spaces.templates import ChatId, ChatIds, Count, Names, Text, listed
from bot.text import named

BUILT_IN_TOOLS = ("code_executor", "web_fetch", "file_reader", "image_generator")
YEAR = 365 * 24 * 3600


def _function(reference: str) -> str:
    if not re.fullmatch(r"[\w.]+:\w+", reference):
        raise ValueError("write a function as MODULE:FUNCTION, such as market:price")
    return reference


def _source_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError("use only letters, digits, '-' and '_' in this name")
    if name in BUILT_IN_TOOLS:
        raise ValueError("a built-in tool has this name; choose another")
    return name


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of an environment variable, in capitals, not the key")
    return name


def is_url(text: str, *schemes: str) -> bool:
    """The parser's own error is never shown, as it may quote a password."""
    try:
        parts = urlsplit(text)
        return parts.scheme in schemes and parts.port != 0 and not re.search(r"\s", text)
    except ValueError:
        return False


def _url(url: str) -> str:
    if not (url.startswith("${") or is_url(re.sub(r"\$\{\w+\}", "1", url), "http", "https")):
        raise ValueError("give a whole address, starting with https:// or http://")
    return url


def _just_a_name(entry: Any) -> Any:
    return {"name": entry} if isinstance(entry, str | None) else entry


Url = Annotated[str, AfterValidator(_url)]
KeyVariable = Annotated[str, AfterValidator(_variable_name)]
SourceName = Annotated[str, AfterValidator(_source_name)]
Seconds = Annotated[float, Field(gt=0)]


class ModelEntry(Written):
    name: str = ""
    base_url: Url | None = None
    api_key_env: KeyVariable = "OPENAI_API_KEY"
    context_tokens: Annotated[int, Field(ge=1000)] | None = None
    reply_tokens: Annotated[int, Field(ge=200)] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    timeout_seconds: Seconds | None = None
    json_schema: bool | None = None


class ToolSource(Written):
    read_only: Names = ()
    timeout_seconds: Seconds = 60
    channels: ChatIds | None = None
    direct_messages: bool = False


class PythonTools(ToolSource):
    functions: Annotated[
        tuple[Annotated[str, AfterValidator(_function)], ...], BeforeValidator(listed)
    ]


class McpServer(ToolSource):
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    url: Url | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    trust_hints: bool = False

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either 'command' or 'url'")
        return self


class WebFetch(Written):
    allow: Names = ()


class FileReader(Written):
    folder: Path | None = None


class ImageGenerator(Written):
    model: Text = "gpt-image-1"
    base_url: Url | None = None
    api_key_env: KeyVariable = "OPENAI_API_KEY"
    size: Text = "1024x1024"
    tokens: Count = 4500  # reserved for a picture, and charged if the server sends no usage


class PolicyEntry(Written):
    approvers: ChatIds = ()
    quorum: Count = 1
    self_approval: bool = True
    remind_seconds: Annotated[float, Field(ge=0, le=YEAR)] = 3600
    escalate_seconds: Annotated[float, Field(ge=0, le=YEAR)] = 0
    escalate_to: ChatIds = ()
    expire_seconds: Annotated[float, Field(ge=0, le=YEAR)] = 0


class Approvals(PolicyEntry):
    spaces: dict[Text, PolicyEntry] = Field(default_factory=dict)
    channels: dict[ChatId, PolicyEntry] = Field(default_factory=dict)
    tools: dict[Text, PolicyEntry] = Field(default_factory=dict)

    @property
    def entries(self) -> list[PolicyEntry]:
        return [self, *self.spaces.values(), *self.channels.values(), *self.tools.values()]

    def policy(self, space: str, channel: str, tool: str) -> Policy:
        """Key by key, the more particular entry wins."""
        layers = [
            self.spaces.get(named(space, self.spaces) or ""),
            self.channels.get(channel),
            self.tools.get(f"{tool.partition('.')[0]}.*"),
            self.tools.get(tool),
        ]
        merged: PolicyEntry = self
        for layer in filter(None, layers):
            merged = merged.model_copy(update=layer.model_dump(exclude_unset=True))
        timing = Timing(merged.remind_seconds, merged.escalate_seconds, merged.expire_seconds)
        return Policy(
            merged.approvers, merged.quorum, merged.self_approval, merged.escalate_to, timing
        )


class Route(Written):
    match: dict[str, str] = Field(default_factory=dict)
    channel: ChatId
    space: Text = "on-call"
    responders: Annotated[ChatIds, Field(max_length=15)] = ()


class Alerts(Written):
    routes: tuple[Route, ...] = ()
    meetings: Annotated[int, Field(ge=0)] = 3
    window_seconds: Annotated[int, Field(ge=1)] = 900


class Config(Written):
    models: dict[Text, Annotated[ModelEntry, BeforeValidator(_just_a_name)]] = Field(
        default_factory=dict
    )
    channels: dict[ChatId, Text] = Field(default_factory=dict)
    mcp_servers: dict[SourceName, McpServer] = Field(default_factory=dict)
    python_tools: dict[SourceName, PythonTools] = Field(default_factory=dict)
    web_fetch: WebFetch = WebFetch()
    file_reader: FileReader = FileReader()
    image_generator: ImageGenerator = ImageGenerator()
    admins: ChatIds | None = None
    approvals: Approvals = Approvals()
    alerts: Alerts = Alerts()
    minutes_to_channel: bool = False

    @property
    def sources(self) -> dict[str, McpServer | PythonTools]:
        return {**self.mcp_servers, **self.python_tools}
