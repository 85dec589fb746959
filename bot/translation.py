"""Greenroom's own words in a meeting's language, from the catalogs in `translations/`.

A catalog maps English templates to translated ones. What it lacks stays English.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from bot.spaces.files import read
from bot.spaces.prompt_templates import language_of
from bot.spaces.templates import Language, Space

CATALOGS = Path(__file__).parent / "translations"
PLACEHOLDER = re.compile(r"\{(\w+)(:[^{}]*)?\}")
OWN_WORDS = ":stored"  # marks a placeholder whose value is to be translated too
VALUE_CHARACTERS = 400  # the most that a placeholder within a stored sentence matches

_NEXT_SENTENCE = re.compile(r"[.!?)]\s+|\n|\Z")


@dataclass(frozen=True)
class Translator:
    """Translates Greenroom's own words. With no templates, it leaves them in English."""

    composed_templates: Mapping[str, str] = field(default_factory=dict)
    stored_templates: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, template: str, /, **values: object) -> str:
        """Translates a template, and then fills in the values as they are."""
        return self.composed_templates.get(template, template).format_map(values)

    def stored(self, text: str) -> str:
        """Translates the sentences that it knows in a finished text, such as an error's."""
        if not self.stored_templates:
            return text
        possible = [each for each in self._patterns if all(part in text for part in each.parts)]
        result, position = "", 0
        while position < len(text):
            matches = ((each, each.regex.match(text, position)) for each in possible)
            if hit := next(((each, found) for each, found in matches if found), None):
                result += self._filled_in(hit[0].translation, hit[1])
                position = hit[1].end()
            else:
                boundary = _NEXT_SENTENCE.search(text, position)
                assert boundary
                result += text[position : boundary.end()]
                position = boundary.end()
        return result

    @cached_property
    def _patterns(self) -> list["_Pattern"]:
        """The most specific first."""
        patterns = (_pattern(*entry) for entry in self.stored_templates.items())
        return sorted(patterns, key=lambda each: -sum(map(len, each.parts)))

    def _filled_in(self, translation: str, found: re.Match[str]) -> str:
        def value(placeholder: re.Match[str]) -> str:
            text = found[placeholder[1]]
            return self.stored(text) if placeholder[2] == OWN_WORDS else text

        return PLACEHOLDER.sub(value, translation)


ENGLISH = Translator()


@cache
def translator(language: Language) -> Translator:
    """The translator into a language. Its catalog is read when it is first needed."""
    if language == "en":
        return ENGLISH
    catalog = read(CATALOGS / f"{language}.yaml").data
    return Translator(catalog["composed"], catalog["stored"])


def translator_for(topic: str, space: Space | None = None) -> Translator:
    """The translator into a meeting's language: its space's, or else its topic's."""
    if space and space.language:
        return translator(space.language)
    return ENGLISH if topic.isascii() else translator(language_of(topic))


@dataclass(frozen=True)
class _Pattern:
    regex: re.Pattern[str]
    parts: tuple[str, ...]  # the words between its placeholders
    translation: str


def _pattern(template: str, translation: str) -> _Pattern:
    """A template that ends as a sentence matches a sentence, and any other only a whole text."""
    pieces = PLACEHOLDER.split(template)
    parts, names = pieces[::3], pieces[1::3]
    regex = re.escape(parts[0])
    for index, name in enumerate(names):
        if name in names[:index]:
            regex += f"(?P={name})"
        elif name == "count":
            regex += r"(?P<count>[\d,]+)"
        elif index == 0 and not parts[0]:  # it must not swallow the sentences before it
            regex += rf"(?P<{name}>(?:(?!\. ).){{1,{VALUE_CHARACTERS}}}?)"
        elif index == len(names) - 1 and not parts[-1]:
            regex += rf"(?P<{name}>(?s:.+))"
        else:
            regex += rf"(?P<{name}>.{{1,{VALUE_CHARACTERS}}}?)"
        regex += re.escape(parts[index + 1])
    if not template.endswith((".", "?")):
        regex = rf"\A{regex}\Z"
    elif parts[-1] == ".":  # the value may have full stops of its own, as in "v1. final.pdf"
        regex += r"(?: +(?![a-z ])|(?=\n)|\Z)"
    else:
        regex += r"(?: +|(?=\n)|\Z)"
    return _Pattern(re.compile(regex), tuple(parts), translation)
