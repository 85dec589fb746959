"""The experiments' own prompts, in the language of the meeting."""

from functools import cache
from pathlib import Path

from bot.spaces.files import read
from bot.spaces.templates import Space
from bot.spaces.wording import Wording, language_of


@cache
def _templates() -> dict[str, dict[str, str]]:
    by_language: dict[str, dict[str, str]] = read(Path(__file__).with_name("prompts.yaml")).data
    return by_language


def words(space: Space, topic: str) -> Wording:
    prompts = _templates()[space.language or language_of(topic)]
    return Wording(space.model_copy(update={"prompts": prompts}), topic)
