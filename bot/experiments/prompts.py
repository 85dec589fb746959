"""The experiments' own prompts, in the language of the meeting."""

from functools import cache
from pathlib import Path

from bot.spaces.files import read
from bot.spaces.prompt_templates import PromptTemplates, language_of
from bot.spaces.templates import Space


@cache
def _templates() -> dict[str, dict[str, str]]:
    by_language: dict[str, dict[str, str]] = read(Path(__file__).with_name("prompts.yaml")).data
    return by_language


def prompts_for(space: Space, topic: str) -> PromptTemplates:
    """Return the experiment prompts in the space's language, or else in the topic's."""
    prompts = _templates()[space.language or language_of(topic)]
    return PromptTemplates(space.model_copy(update={"prompts": prompts}), topic)
