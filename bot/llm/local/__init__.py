"""Small models that run on the user's own machine, with no API key.

Except for `bare_calls`, the other modules of this package need the `local` extra.
"""

from dataclasses import dataclass
from typing import Literal

CONTEXT_TOKENS = 8192
EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"

Family = Literal["smollm2", "smollm3"]
Quantization = Literal["Q8_0", "Q4_0"]


@dataclass(frozen=True, kw_only=True)
class LocalModel:
    """A model on Hugging Face, and how it is converted and served."""

    repo: str
    family: Family = "smollm2"
    quantization: Quantization = "Q8_0"
    weight_files: tuple[str, ...] = ("model.safetensors",)
    reply_tokens: int = 300
    calls_tools: bool = False


LOCAL_MODELS = {
    "local": LocalModel(repo="HuggingFaceTB/SmolLM2-360M-Instruct"),
    "local:1.7b": LocalModel(repo="HuggingFaceTB/SmolLM2-1.7B-Instruct", calls_tools=True),
    "local:135m": LocalModel(repo="HuggingFaceTB/SmolLM2-135M-Instruct"),
    "local:3b": LocalModel(
        repo="HuggingFaceTB/SmolLM3-3B",
        family="smollm3",
        quantization="Q4_0",
        weight_files=("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
        reply_tokens=1000,
        calls_tools=True,
    ),
}
