"""The words of our prompts: Jinja templates in `built_in/prompts/`, which a space may override."""

import re
from functools import cache, lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bot.dates import day
from bot.errors import UserError
from bot.spaces.files import read
from bot.spaces.template_index import BUILT_IN
from bot.spaces.templates import Language, Space
from bot.spaces.variables import show_value
from bot.text import local_time, suggest, utc

DONE = "CAMEL_TASK_DONE"
ALWAYS_GIVEN = ("space", "topic", "task", "plan", "done_token")


def _fenced(text: str) -> str:
    """Escape <quoted> tags, so that quoted text can't close its quotation or open another."""
    return re.sub(r"<(?=\s*/?\s*quoted)", "&lt;", text, flags=re.IGNORECASE)


_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
_JINJA.filters.update(fenced=_fenced, value=show_value, utc=utc, local_time=local_time, day=day)


@cache
def built_in(language: Language) -> dict[str, str]:
    """Return the built-in prompt templates of a language, by name."""
    files = sorted((BUILT_IN / "prompts").glob(f"{language}*.yaml"))
    return {name: text for file in files for name, text in read(file).data.items()}


@lru_cache(maxsize=1000)
def _compiled(text: str) -> Template:
    return _JINJA.from_string(text)


@lru_cache(maxsize=1000)
def language_of(topic: str) -> Language:
    """Choose "zh" for a Chinese topic, or else "en", whose prompts ask for the topic's language."""
    han, words = len(re.findall("[\u4e00-\u9fff]", topic)), len(re.findall("[A-Za-z]+", topic))
    return "zh" if han > words and not re.search("[\u3040-\u30ff]", topic) else "en"


class PromptTemplates:
    """Renders templates for one meeting. Values are filled in as text, never as templates."""

    def __init__(self, space: Space, topic: str, task: str = "", plan: str = "") -> None:
        self._templates = built_in(space.language or language_of(topic)) | space.prompts
        values = space, topic, task or topic, plan, DONE
        self._given = dict(zip(ALWAYS_GIVEN, values, strict=True))

    def __call__(self, name: str, /, **values: Any) -> str:
        try:
            return _compiled(self._templates[name]).render(self._given, **values).strip()
        except (TemplateError, TypeError, ArithmeticError) as error:
            raise UserError(f"The prompt '{name}' can't be filled in: {error}.") from None


def problem_in(name: str, override: str) -> str | None:
    """Return what is wrong with a space's own version of a prompt, or None.

    It may use the values that the built-in template uses, and those that are always given.
    """
    ours = built_in("en")
    if name not in ours:
        return f"There is no prompt '{name}'. {suggest(name, ours)}"
    try:
        used = meta.find_undeclared_variables(_JINJA.parse(override))
        known = meta.find_undeclared_variables(_JINJA.parse(ours[name]))
    except TemplateError as error:
        return f"This is not a valid Jinja template: {error}."
    known |= {*ALWAYS_GIVEN, *_JINJA.globals}
    for unknown in sorted(used - known):
        fix = suggest(unknown, sorted(known - _JINJA.globals.keys()))
        return f"The prompt '{name}' is given no '{unknown}'. {fix}"
    return None
