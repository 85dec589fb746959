"""The words of our prompts, which are Jinja templates in `built_in/prompts/`."""

import re
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bot.spaces.files import read
from bot.spaces.shelf import BUILT_IN
from bot.spaces.templates import Space
from bot.spaces.variables import show_value


def _fenced(text: str) -> str:
    """Quoted text can't close its own quotation, or open another."""
    return re.sub(r"<(?=\s*/?\s*quoted)", "&lt;", text, flags=re.IGNORECASE)


_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
_JINJA.filters.update(fenced=_fenced, value=show_value)
_TEMPLATES: dict[str, str] = read(BUILT_IN / "prompts" / "en.yaml").data


@cache
def _compiled(text: str) -> Template:
    return _JINJA.from_string(text)


class Wording:
    """Renders templates for one meeting. Values are filled in as text, never as templates."""

    def __init__(self, space: Space, topic: str) -> None:
        self._shared = {"space": space, "topic": topic}

    def __call__(self, name: str, /, **values: Any) -> str:
        return _compiled(_TEMPLATES[name]).render(self._shared, **values).strip()
