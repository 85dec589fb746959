"""Where tools come from, and the settings of the built-in ones."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, model_validator

from bot.base_models import UserWritten
from bot.meeting.values import ASK_PERSON, FILE_TOOLS, TASK_TOOLS, Place
from bot.project.config.field_types import KeyVariable, Url
from bot.project.config.models import PriceEntry
from bot.spaces.field_types import ChatIds, Count, Expression, Names, Seconds, Text, listed

BUILT_IN_TOOLS = ("code_executor", "web_fetch", "file_reader", "image_generator")
AUTO_APPROVE = ("autoApprove", "alwaysAllow")
ALWAYS = "true"  # the condition of a tool that is listed by its name alone


def _function(reference: str) -> str:
    if not re.fullmatch(r"[\w.]+:\w+", reference):
        raise ValueError("write a function as MODULE:FUNCTION, such as market:price")
    return reference


def _source_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError("use only letters, digits, '-' and '_' in this name")
    if name in {*BUILT_IN_TOOLS, *TASK_TOOLS} - {ASK_PERSON, *FILE_TOOLS}:  # as released
        raise ValueError("a built-in tool has this name; choose another")
    return name


SourceName = Annotated[str, AfterValidator(_source_name)]


class ReadOnly(UserWritten):
    """An entry of `read_only`: a tool, and the CEL condition under which a call only reads."""

    tool: Text
    when: Expression


def _entries(written: Any) -> Any:
    entries = [written] if isinstance(written, dict) else listed(written)
    if not isinstance(entries, list | tuple):
        return entries
    return [{"tool": e, "when": ALWAYS} if isinstance(e, str | int) else e for e in entries]


def _unambiguous(entries: tuple[ReadOnly, ...]) -> tuple[ReadOnly, ...]:
    always = {entry.tool for entry in entries if entry.when == ALWAYS}
    for entry in entries:
        if entry.when != ALWAYS and entry.tool in always:
            raise ValueError(f"'{entry.tool}' is listed both with and without 'when'; keep one")
    return entries


class ToolSource(UserWritten):
    """The settings that MCP servers and Python tools share."""

    read_only: Annotated[
        tuple[ReadOnly, ...], BeforeValidator(_entries), AfterValidator(_unambiguous)
    ] = ()
    timeout_seconds: Seconds = 60
    channels: ChatIds | None = None
    direct_messages: bool = False

    def allowed_in(self, place: Place) -> bool:
        """Whether meetings in this place may use the source."""
        return self.direct_messages if place.direct else place.may_use(self.channels)

    def conditions(self, tool: str) -> tuple[str, ...]:
        """The conditions that `read_only` gives for one of this source's tools."""
        return tuple(entry.when for entry in self.read_only if entry.tool == tool)


class PythonTools(ToolSource):
    """Python functions that agents may call."""

    functions: Annotated[
        tuple[Annotated[str, AfterValidator(_function)], ...], BeforeValidator(listed)
    ]


class OAuth(UserWritten):
    """How Greenroom gets tokens for a remote server. Cursor's spellings work too."""

    grant: Literal["authorization_code", "client_credentials"] = "authorization_code"
    client_id: str = Field("", validation_alias=AliasChoices("client_id", "CLIENT_ID", "clientId"))
    client_secret: str = Field(
        "", validation_alias=AliasChoices("client_secret", "CLIENT_SECRET", "clientSecret")
    )
    scopes: Names = ()
    issuer: Url | None = None
    redirect_uri: Url | None = None

    @model_validator(mode="after")
    def _has_its_client(self) -> Self:
        if self.grant == "client_credentials" and not (self.client_id and self.client_secret):
            raise ValueError("client_credentials needs 'client_id' and 'client_secret'")
        if self.client_secret and not self.client_id:
            raise ValueError("a 'client_secret' needs its 'client_id'")
        return self


class McpServer(ToolSource):
    """An MCP server, started by a command or reached at a URL."""

    type: Literal["stdio", "sse", "http", "streamable-http", "streamableHttp"] | None = None
    disabled: bool = False
    command: str = ""
    args: tuple[str, ...] = ()
    cwd: str = "."
    env: dict[str, str] = Field(default_factory=dict)
    env_file: str = Field("", validation_alias=AliasChoices("env_file", "envFile"))
    url: Url | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    oauth: OAuth = Field(OAuth(), validation_alias=AliasChoices("oauth", "auth"))
    trust_hints: bool = False
    # From other clients' configs. It approves nothing, and `check` says so.
    auto_approve: Any = Field(None, validation_alias=AliasChoices(*AUTO_APPROVE))

    @property
    def may_use_oauth(self) -> bool:
        return bool(self.url) and "authorization" not in map(str.lower, self.headers)

    def allowed_in(self, place: Place) -> bool:
        """Whether meetings in this place may use the server."""
        return not self.disabled and super().allowed_in(place)

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either 'command' or 'url'")
        if self.type and (self.type == "stdio") != bool(self.command):
            needed = "url" if self.command else "command"
            raise ValueError(f"the type '{self.type}' takes '{needed}'")
        if "oauth" in self.model_fields_set and not self.may_use_oauth:
            raise ValueError("'oauth' needs a 'url', and no 'Authorization' header")
        return self


class CodeExecutor(UserWritten):
    """The settings of the `code_executor` tool. Without a `command`, code runs in Monty."""

    command: tuple[Text, ...] = ()  # starts a Python in a sandbox, which reads standard input
    description: str = ""  # for agents, such as the packages that it has
    timeout_seconds: Seconds = 60
    memory_megabytes: Count = 2000

    @model_validator(mode="after")
    def _is_for_a_sandbox(self) -> Self:
        if self.model_fields_set - {"command"} and not self.command:
            raise ValueError("these settings are for a sandbox. Give its 'command'")
        return self


class WebFetch(UserWritten):
    """The settings of the `web_fetch` tool."""

    allow: Names = ()
    experts: bool = False  # whether the roles of the built-in spaces get the tool


class FileReader(UserWritten):
    """The settings of the `file_reader` tool."""

    folder: Path | None = None


class ImageGenerator(UserWritten):
    """The settings of the `image_generator` tool."""

    model: Text = "gpt-image-2.6-flare"
    base_url: Url | None = None
    api_key_env: KeyVariable = "OPENAI_API_KEY"
    size: Text = "1024x1024"
    tokens: Count = 4500  # reserved for a picture, and charged if the server sends no usage
    price: PriceEntry | None = None
