"""What we read of a chat completion, whole or streamed."""

from dataclasses import dataclass, field

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json


class Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0

    @property
    def output(self) -> int:
        """Some providers bill reasoning in the total alone."""
        return max(self.completion_tokens, self.total_tokens - self.prompt_tokens)


class _Function(BaseModel):
    name: str | None = None
    arguments: JsonValue = None


class _ToolCall(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function = _Function()


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class Part(BaseModel):
    """A whole response, or one chunk of a stream."""

    choices: list[_Choice] | None = None
    usage: Usage | None = None
    error: JsonValue = None


@dataclass
class WantedCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Completion:
    text: str = ""
    calls: dict[int, WantedCall] = field(default_factory=dict)
    finish_reason: str | None = None
    usage: Usage | None = None

    def add(self, part: Part) -> None:
        if part.usage and part.usage.prompt_tokens:
            self.usage = part.usage
        for choice in (part.choices or [])[:1]:
            self.finish_reason = choice.finish_reason or self.finish_reason
            message = choice.message or choice.delta or _Message()
            self.text += message.content or message.refusal or ""
            for piece in message.tool_calls or []:
                whole = choice.message or piece.index is None
                index = len(self.calls) if whole else piece.index or 0
                call = self.calls.setdefault(index, WantedCall())
                call.id = piece.id or call.id
                call.name = piece.function.name or call.name
                arguments = piece.function.arguments or ""
                call.arguments += arguments if isinstance(arguments, str) else _json(arguments)


def _json(value: JsonValue) -> str:
    return to_json(value).decode()
