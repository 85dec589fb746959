"""Kinds of value that several parts of the config take."""

import re
from collections.abc import Mapping
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from bot.errors import UserError

REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)\}")


def expand(text: str, environment: Mapping[str, str]) -> str:
    """Fills in each ${NAME} or ${env:NAME} from the environment."""
    try:
        return REFERENCE.sub(lambda found: environment[found[1]], text)
    except KeyError as missing:
        raise UserError(f"Set {missing.args[0]} in the environment or in .env.") from None


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of an environment variable, in capitals, not the key")
    return name


def is_url(text: str, *schemes: str) -> bool:
    """Whether the text is a URL with one of these schemes."""
    try:
        parts = urlsplit(text)
        return parts.scheme in schemes and parts.port != 0 and not re.search(r"\s", text)
    except ValueError:  # the parser's error is never shown, as it may quote a password
        return False


def _url(url: str) -> str:
    if not (url.startswith("${") or is_url(REFERENCE.sub("1", url), "http", "https")):
        raise ValueError("give a whole address, starting with https:// or http://")
    return url


Url = Annotated[str, AfterValidator(_url)]
KeyVariable = Annotated[str, AfterValidator(_variable_name)]
