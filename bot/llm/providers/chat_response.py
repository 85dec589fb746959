"""Reads a reply from Chat Completions, whole or streamed."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from bot.llm.messages import ProviderState, ToolRequest
from bot.llm.model import Completion, Stop, Usage

Json = dict[str, Any]

# By a part of the `finish_reason`, for which each provider has words of its own.
STOPS: dict[Stop, tuple[str, ...]] = {
    "error": ("error", "abort", "insufficient", "malformed"),
    "filter": ("filter", "safety", "sensitive", "recitation", "prohibited", "refusal", "guardrail"),
    "cap": ("length", "max_tokens", "context_window"),
}


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _CostDetails(BaseModel):
    upstream_inference_cost: float | None = None


class ChatUsage(BaseModel):
    """The bill, under all the names that providers have for its parts."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    prompt_cache_hit_tokens: int | None = None  # DeepSeek
    cached_tokens: int | None = None  # Kimi, Together
    num_cached_tokens: int | None = None  # Mistral
    cache_creation_input_tokens: int | None = None  # LiteLLM
    cost: Any = None  # OpenRouter, as are the next two
    is_byok: bool | None = None
    cost_details: _CostDetails | None = None

    def usage(self, *, caches_unasked: bool = False, in_dollars: bool = False) -> Usage | None:
        """None if the server counted nothing."""
        if not (prompt := self.prompt_tokens):
            return None
        details = self.prompt_tokens_details or _PromptDetails()
        cached = details.cached_tokens or self.prompt_cache_hit_tokens or self.cached_tokens
        written = self.cache_creation_input_tokens or details.cache_write_tokens
        return Usage(
            prompt=prompt,
            # Some providers bill reasoning in the total alone.
            output=max(self.completion_tokens or 0, (self.total_tokens or 0) - prompt),
            cached=min(cached or self.num_cached_tokens or 0, prompt),
            cache_write=written if caches_unasked else written or 0,
            dollars=self._dollars() if in_dollars else None,
        )

    def _dollars(self) -> float | None:
        """With the team's own key for the provider behind it, `cost` is only OpenRouter's fee."""
        if not isinstance(self.cost, int | float):
            return None
        upstream = self.is_byok and self.cost_details and self.cost_details.upstream_inference_cost
        return self.cost + (upstream or 0)


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _ToolCall(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None


class _Message(BaseModel):
    content: str | list[Json | str] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    reasoning_details: list[Json] | None = None
    thinking_blocks: list[Json] | None = None
    extra_content: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class Chunk(BaseModel):
    """A whole response, or one event of a stream."""

    choices: list[_Choice] | None = None
    usage: ChatUsage | None = None
    provider: Any = None  # OpenRouter names the one that it passed the call on to
    error: Any = None


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)


class ReplyBuilder:
    """Puts a reply together from its chunks."""

    def __init__(self) -> None:
        self.text = ""
        self._calls: list[_Call] = []
        self._fields: Json = {}  # what may have to be sent back
        self._finish_reason = ""
        self._usage: ChatUsage | None = None
        self._from_openrouter = False

    @property
    def has_ended(self) -> bool:
        return bool(self._finish_reason or self._usage)

    def add(self, chunk: Chunk) -> None:
        """Takes in the next chunk."""
        if chunk.usage and chunk.usage.prompt_tokens:
            self._usage = chunk.usage
        self._from_openrouter |= bool(chunk.provider)
        for choice in (chunk.choices or [])[:1]:
            self._finish_reason = choice.finish_reason or self._finish_reason
            if message := choice.delta or choice.message:
                self.text += _text(message.content) or message.refusal or ""
                self._add_reasoning(message)
                for piece in message.tool_calls or []:
                    self._add_call(piece, is_whole=message is choice.message)

    def completion(self, state_key: str, caches_unasked: bool) -> Completion:
        """The reply, once its last chunk is in."""
        fields, reason = dict(self._fields), self._finish_reason.lower()
        thought = fields.get("reasoning_content") or fields.get("reasoning") or ""
        if "reasoning_details" in fields:
            fields.pop("reasoning", None)  # the same, less its signature
        if any(call.extra for call in self._calls):
            fields["calls"] = [call.extra for call in self._calls]
        stops = (stop for stop, words in STOPS.items() if any(word in reason for word in words))
        bill = self._usage or ChatUsage()
        state = ProviderState(state_key, _json(fields) if fields else "")
        return Completion(
            text=self.text,
            calls=tuple(ToolRequest(call.id, call.name, call.arguments) for call in self._calls),
            stop=next(stops, "done"),
            usage=bill.usage(caches_unasked=caches_unasked, in_dollars=self._from_openrouter),
            reasoning=thought,
            provider_state=state if self._calls else None,
        )

    def _add_reasoning(self, message: _Message) -> None:
        for name in ("reasoning_content", "reasoning"):
            if isinstance(piece := getattr(message, name), str):
                self._fields[name] = self._fields.get(name, "") + piece
        for name in ("reasoning_details", "thinking_blocks"):
            for block in getattr(message, name) or ():
                _add_block(self._fields.setdefault(name, []), block)
        if message.extra_content:
            self._fields["extra_content"] = message.extra_content

    def _add_call(self, piece: _ToolCall, is_whole: bool) -> None:
        function = piece.function or _Function()
        given = function.arguments
        name, arguments = function.name or "", given if isinstance(given, str) else _json(given)
        call = next((c for c in reversed(self._calls) if piece.index in (None, c.index)), None)
        if is_whole or not call or _starts_another(call, piece.id, name, arguments):
            self._calls.append(call := _Call(piece.index))
        call.id, call.name = call.id or piece.id or "", call.name or name
        call.arguments += arguments
        if piece.extra_content:
            call.extra["extra_content"] = piece.extra_content


def _starts_another(call: _Call, new_id: str | None, name: str, arguments: str) -> bool:
    """Some servers give every call the index 0 and no id. Others repeat the name in each piece."""
    if not (name and call.name):
        return False
    if name != call.name or new_id:
        return (name, new_id) != (call.name, call.id)
    try:
        return bool(arguments) and from_json(call.arguments) is not None
    except ValueError:
        return False


def _add_block(blocks: list[Json], block: Json) -> None:
    """A block of reasoning is streamed in pieces, and its signature comes last."""
    last = blocks[-1] if blocks else {}
    key = next((key for key in ("text", "summary", "thinking") if key in last), None)
    same = all(last.get(name) == block.get(name) for name in ("type", "index"))
    if key and same and not last.get("signature"):
        text = (last[key] or "") + (block.get(key) or "")
        last |= {name: value for name, value in block.items() if value} | {key: text}
    else:
        blocks.append(dict(block))


def _text(content: str | list[Json | str] | None) -> str:
    """Of a list of parts, reasoning is left out."""
    if not isinstance(content, list):
        return content or ""
    return "".join(
        part if isinstance(part, str) else part.get("text") or part.get("refusal") or ""
        for part in content
        if isinstance(part, str) or part.get("type", "text") in ("text", "output_text", "refusal")
    )


def _json(value: object) -> str:
    return "" if value is None else to_json(value).decode()
