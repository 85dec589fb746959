"""How each provider's server departs from the plainest one.

The traits come from providers' documentation, recorded responses and public bug reports. None was
compared with a live service, and the wording of the errors is our own.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Dialect:
    model: str = "test-model"
    apis: tuple = ("chat",)
    thinks: int = 0  # tokens, before each reply
    prices: tuple = (2, 2, 2, 10)  # fresh input, read from the cache, written to it, output
    refuses: tuple = ()  # parameters
    window: int | None = None
    window_holds_cap: bool = False  # the cap on the reply counts against it
    too_long: str = "This is more than the model's maximum context length."
    drops_messages: bool = False  # in place of refusing them
    error_form: str = "object"  # or list, flat, wrapped

    # Of Chat Completions alone.
    elsewhere: tuple | None = None  # the status and words with which it refuses every call
    tools_elsewhere: bool = False
    reasoning_in: str = (
        "reasoning_content"  # or reasoning, details, signature, parts, tags, nowhere
    )
    wants_reasoning_back: bool = False
    call_ids: str = "long"  # or nine, none
    one_index: bool = False  # every streamed call has the index 0
    is_strict: bool = False  # about unknown fields, and about who speaks after a tool
    alternation_status: int | None = None  # with which it refuses two user messages in a row
    usage_form: str = "details"  # or total, hits, cost
    opens_without_choices: bool = False


PLAIN = Dialect()
REASONER = Dialect(thinks=60)
OPENAI = replace(
    REASONER,
    model="gpt-6.2-sol",
    apis=("chat", "responses"),
    prices=(2, 0.1, 2.5, 10),
    refuses=("max_tokens", "temperature"),
    tools_elsewhere=True,
    reasoning_in="nowhere",
)
CLAUDE = replace(
    REASONER,
    model="claude-sonnet-5-5",
    apis=("chat", "messages"),
    prices=(2, 0.1, 2.5, 10),
    refuses=("temperature",),
    too_long="prompt is too long: 1000001 tokens > 1000000 maximum",
    reasoning_in="nowhere",
)
GEMINI = replace(
    REASONER,
    model="gemini-3.8-flash",
    too_long="The input token count (9000) exceeds the maximum number of tokens allowed.",
    error_form="list",
    reasoning_in="signature",
    wants_reasoning_back=True,
    one_index=True,
    usage_form="total",
)
DEEPSEEK = replace(REASONER, model="deepseek-v4-pro", wants_reasoning_back=True, usage_form="hits")
MISTRAL = Dialect(model="mistral-medium-latest", error_form="flat", call_ids="nine", is_strict=True)
OPENROUTER = replace(
    REASONER,
    model="anthropic/claude-sonnet-5.5",
    error_form="wrapped",
    reasoning_in="details",
    usage_form="cost",
)
VLLM = replace(REASONER, model="Qwen/Qwen3-32B", window=8192, window_holds_cap=True)
GEMMA = replace(VLLM, model="google/gemma-3-27b-it", thinks=0, alternation_status=400)

DIALECTS = {
    "plain": PLAIN,
    "openai": OPENAI,
    "openai-old": Dialect(model="gpt-4.1", apis=("chat", "responses"), prices=(2, 0.5, 2, 8)),
    "openai-responses-only": replace(
        OPENAI, model="gpt-5.5-pro", elsewhere=(404, "This model is only in v1/responses.")
    ),
    "azure": replace(OPENAI, model="my-deployment", opens_without_choices=True),
    "anthropic": CLAUDE,
    "bedrock-claude": replace(
        CLAUDE, model="anthropic.claude-sonnet-5", elsewhere=(400, "Not a model of this route.")
    ),
    "gemini": GEMINI,
    "gemini-old": replace(
        GEMINI,
        model="gemini-2.5-pro",
        wants_reasoning_back=False,
        reasoning_in="nowhere",
        call_ids="none",
    ),
    "deepseek": DEEPSEEK,
    "kimi": replace(DEEPSEEK, model="kimi-k3", too_long="You exceeded model token limit: 262144"),
    "glm": replace(REASONER, model="glm-5"),
    "mistral": MISTRAL,
    "mistral-reasoning": replace(
        MISTRAL, model="magistral-medium-latest", thinks=60, reasoning_in="parts"
    ),
    "openrouter": OPENROUTER,
    "openrouter-gemini": replace(
        OPENROUTER, model="google/gemini-3.8-flash", wants_reasoning_back=True
    ),
    "groq": replace(REASONER, model="openai/gpt-oss-120b", reasoning_in="reasoning"),
    "think-tags": replace(REASONER, model="qwen/qwen3-32b", reasoning_in="tags"),
    "ollama": replace(
        REASONER, model="qwen3:8b", reasoning_in="reasoning", window=4096, drops_messages=True
    ),
    "vllm": VLLM,
    "vllm-alternating": GEMMA,
    "llamacpp": replace(
        REASONER, model="qwen3-8b.gguf", window=8192, too_long="It exceeds the context size."
    ),
    "llamacpp-alternating": replace(GEMMA, window_holds_cap=False, alternation_status=500),
}
