"""Turns a raw space into the fields of its forms, and what was typed there into a raw space."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.errors import UserError
from bot.spaces.files import InvalidFileError, parse
from bot.spaces.raw_space import (
    PRIVATE,
    REVIEWERS,
    RawSpace,
    as_yaml,
    masked,
    name_of,
    private_values,
    roles_in,
    storable,
    without_private,
)
from bot.spaces.templates import Space
from bot.text import named, normalize

DEFAULT_MODE = Space.model_fields["mode"].default
OTHER = "other"  # the field that holds, as YAML, each key that has no field of its own
SPACE_KEYS = ("name", "description", "mode", "roles")
ROLE_KEYS = ("name", "system_prompt", "boundary", "tools")


def space_fields(written: RawSpace) -> dict[str, str]:
    """The texts that a form for the whole space starts with."""
    shown = without_private(written) | {"roles": "\n".join(map(name_of, roles_in(written)))}
    return _fields(shown, SPACE_KEYS)


def role_fields(role: RawSpace) -> dict[str, str]:
    """The texts that a form for one role starts with."""
    tools = role.get("tools") or []
    listed = ", ".join(map(str, tools)) if isinstance(tools, list) else tools
    return _fields(masked(role) | {"tools": listed}, ROLE_KEYS)


def with_space_fields(written: RawSpace, typed: Mapping[str, str]) -> RawSpace:
    """The space after its form was submitted. A field that the form lacked changes nothing."""
    given: RawSpace = dict(typed)
    if "roles" in typed:
        lines = filter(str.strip, typed["roles"].splitlines())
        given["roles"] = [_role_on(line, roles_in(written)) for line in lines]
    if "mode" not in written and typed.get("mode") == DEFAULT_MODE:
        del given["mode"]
    new = _edited(written, given, SPACE_KEYS)
    return new | {key: _unmasked(new[key], written.get(key)) for key in REVIEWERS if key in new}


def with_role_fields(written: RawSpace, index: int, typed: Mapping[str, str]) -> RawSpace:
    """The space after the form for one of its roles was submitted."""
    given: RawSpace = dict(typed)
    if "tools" in typed:
        given["tools"] = re.findall(r"[^\s,，、]+", typed["tools"])
    roles = roles_in(written)
    roles[index] = _unmasked(_edited(roles[index], given, ROLE_KEYS), roles[index])
    return written | {"roles": roles}


def _fields(shown: RawSpace, own: tuple[str, ...]) -> dict[str, str]:
    other = {key: value for key, value in shown.items() if key not in own}
    return {key: str(shown.get(key) or "") for key in own} | {OTHER: as_yaml(other)}


def _edited(old: RawSpace, given: RawSpace, own: tuple[str, ...]) -> RawSpace:
    other = {key: value for key, value in old.items() if key not in own}
    if OTHER in given:
        other = _settings(given[OTHER])
    if twice := [key for key in own if key in other]:
        raise UserError(f"'{twice[0]}' has a field of its own. Take it out of the other settings.")
    return {key: value for key in own if (value := given.get(key, old.get(key)))} | other


def _settings(text: str) -> RawSpace:
    try:
        settings = storable(parse(text.encode(), Path()), str).data or {}
    except InvalidFileError as invalid:
        [problem] = invalid.problems
        raise UserError(f"Other settings, line {problem.line}: {problem.message}") from None
    if not isinstance(settings, dict):
        raise UserError("Write the other settings as keys with values, such as 'name: value'.")
    return settings


def _role_on(line: str, roles: list[Any]) -> Any:
    """The role that a line of the form stands for: NAME, or NAME: INSTRUCTIONS."""
    if known := named(line, roles, name_of):
        return known
    name, *rest = (part.strip() for part in re.split("[:：]", line, maxsplit=1))
    known = named(name, roles, name_of)
    if not any(rest):
        return known or name
    return (known if isinstance(known, dict) else {"name": name}) | {"system_prompt": rest[0]}


def _unmasked(role: Any, old: Any) -> Any:
    """Puts back each private value that was left as its mark."""
    values, before = dict(private_values(role)), private_values(old)
    for name, value in values.items():
        if normalize(str(value)) == PRIVATE:
            if name not in before:
                raise UserError(f"Give the private variable '{name}' a value.")
            values[name] = before[name]
    return role | {"variables": values} if values else role
