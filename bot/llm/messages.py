"""The messages of a prompt, in a form that belongs to no provider."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Image:
    """A picture in a prompt."""

    data: bytes = b""
    media_type: str = ""
    reference: str = ""  # where it is stored, while it has no data
    tokens: int = 0  # the most that it may be billed as, if that is more than is usual


@dataclass(frozen=True)
class ToolRequest:
    """A tool call, as a model asks for it."""

    id: str
    name: str
    arguments: str  # JSON


@dataclass(frozen=True)
class ProviderState:
    """What a model wants back with its tool calls, such as its reasoning or a signature.

    It is stored in the log. Only the provider that wrote `data` reads it.
    """

    model: str  # stands for the model, its server and its API together
    data: str = ""
    tokens: int = 0  # the most that it may add to a prompt


@dataclass(frozen=True)
class SystemMessage:
    """The instructions that open a prompt."""

    text: str


@dataclass(frozen=True)
class UserMessage:
    """Something that the model is told or shown."""

    text: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class AssistantMessage:
    """One of the model's earlier replies. A `ToolResult` follows for each call, in order."""

    text: str
    calls: tuple[ToolRequest, ...] = ()
    provider_state: ProviderState | None = None


@dataclass(frozen=True)
class ToolResult:
    """What came of a tool call."""

    call: ToolRequest
    text: str


Message = SystemMessage | UserMessage | AssistantMessage | ToolResult


def for_model(messages: Sequence[Message], model: str) -> Sequence[Message]:
    """The messages without the provider state and the call ids of any other model.

    A new id has nine letters and digits, which is all that the strictest provider takes.
    """
    if ToolResult not in map(type, messages):
        return messages
    ids = (f"call{number:05}" for number in itertools.count())
    result: list[Message] = []
    renamed: list[ToolRequest] = []
    for message in messages:
        if isinstance(message, AssistantMessage) and not _is_from(message, model):
            renamed = [replace(call, id=next(ids)) for call in message.calls]
            message = AssistantMessage(message.text, tuple(renamed))
        elif isinstance(message, ToolResult) and renamed:
            message = replace(message, call=renamed.pop(0))
        result.append(message)
    return result


def without_provider_state(messages: Sequence[Message]) -> list[Message]:
    """The messages as anyone may read them."""
    return [
        replace(each, provider_state=None) if isinstance(each, AssistantMessage) else each
        for each in messages
    ]


def _is_from(message: AssistantMessage, model: str) -> bool:
    return message.provider_state is not None and message.provider_state.model == model
