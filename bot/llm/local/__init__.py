"""A small model that runs on the user's own machine, with no API key.

The other modules of this package need the `local` extra. This one imports nothing, so that the
names can be checked and offered without it.
"""

MODELS: dict[str, str] = {
    "local": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "local:1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "local:135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
}

CONTEXT_TOKENS = 8192
