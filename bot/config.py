"""What `greenroom.yaml` holds."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bot.frozen import Written
from bot.spaces.templates import ChatId, ChatIds, Count, Names, Text


def _source_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError("use only letters, digits, '-' and '_' in this name")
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
Seconds = Annotated[float, Field(gt=0)]


class ModelEntry(Written):
    name: str = ""
    base_url: Url | None = None
    api_key_env: Annotated[str, AfterValidator(_variable_name)] = "OPENAI_API_KEY"
    context_tokens: Annotated[int, Field(ge=1000)] | None = None
    reply_tokens: Annotated[int, Field(ge=200)] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    timeout_seconds: Seconds | None = None
    json_schema: bool | None = None


class McpServer(Written):
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    url: Url | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    read_only: Names = ()
    trust_hints: bool = False
    timeout_seconds: Seconds = 60
    channels: ChatIds | None = None
    direct_messages: bool = False

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either 'command' or 'url'")
        return self


class Approvals(Written):
    approvers: ChatIds = ()
    quorum: Count = 1


class Config(Written):
    models: dict[Text, Annotated[ModelEntry, BeforeValidator(_just_a_name)]] = Field(
        default_factory=dict
    )
    channels: dict[ChatId, Text] = Field(default_factory=dict)
    mcp_servers: dict[Annotated[str, AfterValidator(_source_name)], McpServer] = Field(
        default_factory=dict
    )
    admins: ChatIds | None = None
    approvals: Approvals = Approvals()
    minutes_to_channel: bool = False
