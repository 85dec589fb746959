"""How one server differs from the rest: guessed at first, and corrected by its refusals."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from bot.llm.endpoint import PLAIN_REPLY_TOKENS, Api, Endpoint
from bot.llm.failures import ModelError
from bot.llm.messages import without_provider_state
from bot.llm.model import ModelRequest

CLAUDE = re.compile(r"^claude|^([a-z]+\.)?anthropic\.claude")
OPENAI_MODEL = re.compile(r"^(ft:)?(gpt-\d|o\d|chatgpt|codex)")
OPENAI_REASONER = re.compile(r"^(openai\.)?(gpt-([5-9]|[1-2]\d)\b|o\d|codex)")
# Their chat templates often put the opening <think> in the prompt, so that the reply has none.
MAY_OMIT_THINK_TAG = re.compile(r"qwq|qwen3|deepseek-r1|thinking|nemotron|exaone", re.IGNORECASE)

# What we send without being asked to, and what some servers want back with a tool call.
OPTIONAL_PARAMETERS = ("store", "stream_options", "tool_choice", "response_format", "include")
REASONING_FIELDS = (
    "reasoning_content",
    "reasoning_details",
    "reasoning",
    "thinking_blocks",
    "extra_content",
)
# Other words for a parameter in a refusal.
SYNONYMS = {
    "reasoning_effort": r"effort|thinking\b.*support|support.*thinking|'reasoning'",
    "response_format": r"json_schema|text\.format|structured output|output_config\.format",
    "include": r"encrypted content",
    "prompt_cache": r"prompt_cache\w+|cache_control",
}

ALTERNATE = re.compile(
    r"alternat|successive user|consecutive|'user' (after|may not follow).*'tool'"
)
NO_SYSTEM_ROLE = re.compile(r"system role not supported|not support 'system'|developer instruction")
UNKNOWN_FIELD = re.compile(
    r"extra_forbidden|extra inputs|unsupported|unknown|unrecogni|not allowed"
)
NAMES_THE_CAP = re.compile(r"max_(\w+_)?tokens|in the completion|output.?tokens|tokens per min")
TOO_MUCH = re.compile(r"too large|at most|less than|range|exceed|maximum|[<>]")
STALE_REASONING = "bound to a different conversation"
WRONG_API = re.compile(r"chat/completions|not a chat model|this (route|endpoint|api)\b")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The form of request that a server takes for one model."""

    api: Api
    left_out: frozenset[str] = frozenset()  # parameters and fields that it refuses
    required: frozenset[str] = frozenset()  # reasoning fields that every tool call must have
    cap_name: str = "max_tokens"  # some servers silently ignore the newer name
    longest_reply: int | None = None
    alternates: bool = False  # user and assistant must take turns
    has_system_role: bool = True
    omits_think_tag: bool | None = None  # None until a reply shows it

    def state_key(self, endpoint: Endpoint) -> str:
        """Marks provider state, so that it goes back only to where it came from."""
        return _digest(self.api, endpoint.base_url, endpoint.model)

    def keep(self, parameters: dict[str, object]) -> dict[str, object]:
        """The parameters that the server has not refused."""
        return {name: value for name, value in parameters.items() if name not in self.left_out}


def first_guess(endpoint: Endpoint) -> Dialect:
    """The dialect that the model's entry, name and address suggest."""
    if endpoint.api:
        return dialect_for(endpoint.api, endpoint)
    if endpoint.host == "api.anthropic.com" or CLAUDE.search(endpoint.model):
        return dialect_for("messages", endpoint)
    return dialect_for("responses" if OPENAI_REASONER.search(endpoint.model) else "chat", endpoint)


def dialect_for(api: Api, endpoint: Endpoint) -> Dialect:
    """The usual dialect of an API. Only Chat Completions has a seed, and only OpenAI's `store`."""
    if api == "messages" and "anthropic-version" not in (n.lower() for n, _ in endpoint.headers):
        # The version of this API that the SDK asks for has no sampling settings.
        return Dialect(api=api, left_out=frozenset({"seed", "temperature", "top_p"}))
    if api != "chat":
        return Dialect(api=api, left_out=frozenset({"seed"}))
    stores = OPENAI_MODEL.search(endpoint.model) or endpoint.host.endswith("azure.com")
    return Dialect(api=api, left_out=frozenset(() if stores else ("store",)))


def other_apis(dialect: Dialect, failure: ModelError, endpoint: Endpoint) -> list[Api]:
    """The APIs that may serve the model, if the failure suggests that this one does not."""
    keywords = failure.keywords
    if failure.kind != "rejected" and failure.status != 501:
        return []
    if dialect.api != "chat":
        # A gateway may have a model of any name on Chat Completions alone.
        return [] if endpoint.host in ("api.openai.com", "api.anthropic.com") else ["chat"]
    if re.search(r"/responses|responses (api|endpoint)", keywords):
        return ["responses"]
    if re.search(r"/messages|messages (api|endpoint)", keywords):
        return ["messages"]
    return ["responses", "messages"] if WRONG_API.search(keywords) else []


def corrected(
    dialect: Dialect, failure: ModelError, endpoint: Endpoint, request: ModelRequest
) -> Dialect | None:
    """The dialect without what the server has just complained of, if the complaint is known."""
    if failure.status not in (400, 404, 422, 500) or failure.kind == "too_long":
        return None
    changes = _corrections(dialect, failure.keywords, endpoint.sampling, request)
    return next((changed for changed in changes if changed != dialect), None)


def lower_cap(failure: ModelError, request: ModelRequest) -> int | None:
    """A smaller cap to try, if the failure says that the reply's cap leaves no room."""
    lowest = max(PLAIN_REPLY_TOKENS, request.least)
    if failure.refused and NAMES_THE_CAP.search(failure.keywords) and request.cap > lowest:
        is_rate_limit = failure.status == 429 and "too large" not in failure.keywords
        return None if is_rate_limit else max(request.cap // 2, lowest)
    return None


def without_stale_reasoning(failure: ModelError, request: ModelRequest) -> ModelRequest | None:
    """The request without earlier reasoning, if that was refused as the tools have changed."""
    if not (failure.refused and STALE_REASONING in failure.keywords):
        return None
    messages = without_provider_state(request.messages)
    return replace(request, messages=messages) if messages != list(request.messages) else None


@lru_cache(maxsize=256)
def _digest(api: Api, base_url: str, model: str) -> str:
    origin = f"{api} {base_url.partition('?')[0]} {model}"
    return hashlib.sha256(origin.encode()).hexdigest()[:12]


def _corrections(
    dialect: Dialect, keywords: str, sampling: Collection[str], request: ModelRequest
) -> Iterator[Dialect]:
    def names(parameter: str) -> bool:
        return bool(re.search(rf"\b{parameter}\b|{SYNONYMS.get(parameter, '(?!)')}", keywords))

    if "max_completion_tokens" in keywords and not TOO_MUCH.search(keywords):
        yield replace(dialect, cap_name="max_completion_tokens")
    if dialect.api == "chat":
        if NO_SYSTEM_ROLE.search(keywords):
            yield replace(dialect, has_system_role=False)
        if ALTERNATE.search(keywords):
            yield replace(dialect, alternates=True)
        if "thought_signature" in keywords:
            yield replace(dialect, required=dialect.required | {"extra_content"})
        for field in filter(names, REASONING_FIELDS):
            if UNKNOWN_FIELD.search(keywords):
                yield replace(dialect, left_out=dialect.left_out | {field})
            elif field in ("reasoning_content", "reasoning_details"):
                yield replace(dialect, required=dialect.required | {field})
    for parameter in filter(names, (*sampling, *OPTIONAL_PARAMETERS, "prompt_cache")):
        yield replace(dialect, left_out=dialect.left_out | {parameter})
    is_about_the_cap = TOO_MUCH.search(keywords) and NAMES_THE_CAP.search(keywords)
    if is_about_the_cap and request.cap > PLAIN_REPLY_TOKENS:
        yield replace(dialect, longest_reply=max(request.cap // 2, PLAIN_REPLY_TOKENS))
