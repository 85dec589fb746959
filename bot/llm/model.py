"""The `Model` protocol that every provider implements, with what goes in and what comes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from bot.llm.messages import Message, ProviderState, ToolRequest

OnText = Callable[[str], None]

# Why a reply ended: it is whole, it reached its cap, a filter blocked it, or the provider failed.
Stop = Literal["done", "cap", "filter", "error"]


@dataclass(frozen=True)
class ToolDefinition:
    """A tool as it is offered to a model."""

    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    """One call to a model."""

    messages: Sequence[Message]
    cap: int  # on the reply's tokens, reasoning included
    least: int = 0  # if the server refuses the cap, it is lowered no further than this
    tools: Sequence[ToolDefinition] = ()
    may_use_tools: bool = True
    schema: dict[str, Any] | None = None  # of the JSON that the prompt asks for
    extra: dict[str, Any] | None = None  # more keys for the body, which only our own server takes


@dataclass(frozen=True)
class Usage:
    """What a server billed for one call."""

    prompt: int = 0  # with the tokens that were read from the cache or written to it
    output: int = 0  # with the reasoning
    cached: int = 0
    cache_write: int | None = None  # None if the server does not say
    dollars: float | None = None  # if the server names the cost itself


@dataclass(frozen=True, kw_only=True)
class Completion:
    """A model's reply. Nobody may be shown its `reasoning`, which is here only to be counted."""

    text: str
    calls: tuple[ToolRequest, ...] = ()
    stop: Stop = "done"
    usage: Usage | None = None
    reasoning: str = ""
    provider_state: ProviderState | None = None
    warnings: tuple[str, ...] = ()  # for people, such as that a setting was left out

    @property
    def visible(self) -> str:
        """All that the model wrote, but for its reasoning."""
        return self.text + "".join(call.name + call.arguments for call in self.calls)

    def failure(self, model: str) -> str:
        """Why the reply can't be used at all, if it can't."""
        if self.stop == "filter":
            return f"The provider's content filter blocked a reply of the model '{model}'."
        if self.stop == "error":
            return f"The provider of the model '{model}' failed in the middle of a reply."
        return ""


class Model(Protocol):
    """One model on one server, reached through one API."""

    async def complete(self, request: ModelRequest, on_text: OnText | None) -> Completion:
        """Makes one call, or raises `ModelFailure`.

        With `on_text` it streams, and passes on all the text so far as each piece arrives.
        """
