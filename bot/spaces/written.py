"""A space as it was written, before names are resolved: how it is shown, compared and edited."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.errors import UserError
from bot.spaces.files import InvalidFileError, Source, parse
from bot.spaces.layout import text_of
from bot.spaces.templates import Space
from bot.text import named, normalize

Written = dict[str, Any]  # what a space's file would hold

PRIVATE = "(private)"  # shown in place of a private variable's value
DEFAULT_MODE = Space.model_fields["mode"].default
REVIEWERS = ("critic", "supervisor")
OTHER = "other"  # the field that holds, as YAML, each key that has no field of its own
SPACE_KEYS = ("name", "description", "mode", "roles")
ROLE_KEYS = ("name", "system_prompt", "boundary", "tools")


def storable(source: Source, hide: Callable[[str], str]) -> Source:
    """The same with only what JSON can hold, and with `hide` applied to every text."""

    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {hide(key): hidden(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(hidden, value))
        return hide(value) if isinstance(value, str) else value

    try:
        return replace(source, data=hidden(json.loads(json.dumps(source.data, allow_nan=False))))
    except (TypeError, ValueError):
        message = "Write only text, numbers, lists and keys, with no tags such as !!set."
        raise InvalidFileError([source.problem(message)]) from None


def as_yaml(written: Written) -> str:
    """The text of a file that holds this."""
    return text_of(written, ".yaml") if written else ""


def roles_in(written: Written) -> list[Any]:
    """The entries under `roles`: each a role's keys, or the name of a role that has a file."""
    roles = written.get("roles") or []
    return list(roles) if isinstance(roles, list) else [roles]


def name_of(entry: Any) -> str:
    """The name of a space, or of an entry under `roles`."""
    return " ".join(str(entry.get("name", "") if isinstance(entry, dict) else entry).split())


def own_roles(written: Written) -> list[Written]:
    """The roles, the critic and the supervisor that are written out, and not only named."""
    entries = [*roles_in(written), *map(written.get, REVIEWERS)]
    return [entry for entry in entries if isinstance(entry, dict)]


def has_private(written: Written) -> bool:
    """Whether any of the space's own roles has a private variable."""
    return any(map(_private_values, own_roles(written)))


def without_private(written: Written) -> Written:
    """The space with a mark in place of each private value."""
    reviewers = {key: _masked(written[key]) for key in REVIEWERS if key in written}
    return written | reviewers | {"roles": list(map(_masked, roles_in(written)))}


def changes(old: Written, new: Written) -> list[str]:
    """Names what differs between two versions. It quotes no value."""
    found = [key for key in _differing(old, new) if key != "roles"]
    before, after = ({name_of(role): role for role in roles_in(each)} for each in (old, new))
    for name, role in after.items():
        if name not in before:
            found.append(f"added {name}")
        elif isinstance(role, dict) and isinstance(before[name], dict):
            found += [f"{key} of {name}" for key in _differing(before[name], role)]
        elif role != before[name]:
            found.append(f"replaced {name}")
    found += [f"removed {name}" for name in before if name not in after]
    is_reordered = [n for n in before if n in after] != [n for n in after if n in before]
    return [*found, "order of roles"] if is_reordered else found


def space_fields(written: Written) -> dict[str, str]:
    """The texts that a form for the whole space starts with."""
    shown = without_private(written) | {"roles": "\n".join(map(name_of, roles_in(written)))}
    return _fields(shown, SPACE_KEYS)


def role_fields(role: Written) -> dict[str, str]:
    """The texts that a form for one role starts with."""
    tools = role.get("tools") or []
    listed = ", ".join(map(str, tools)) if isinstance(tools, list) else tools
    return _fields(_masked(role) | {"tools": listed}, ROLE_KEYS)


def with_space_fields(written: Written, typed: Mapping[str, str]) -> Written:
    """The space after its form was submitted. A field that the form lacked changes nothing."""
    given: Written = dict(typed)
    if "roles" in typed:
        lines = filter(str.strip, typed["roles"].splitlines())
        given["roles"] = [_role_on(line, roles_in(written)) for line in lines]
    if "mode" not in written and typed.get("mode") == DEFAULT_MODE:
        del given["mode"]
    new = _edited(written, given, SPACE_KEYS)
    return new | {key: _unmasked(new[key], written.get(key)) for key in REVIEWERS if key in new}


def with_role_fields(written: Written, index: int, typed: Mapping[str, str]) -> Written:
    """The space after the form for one of its roles was submitted."""
    given: Written = dict(typed)
    if "tools" in typed:
        given["tools"] = re.findall(r"[^\s,，、]+", typed["tools"])
    roles = roles_in(written)
    roles[index] = _unmasked(_edited(roles[index], given, ROLE_KEYS), roles[index])
    return written | {"roles": roles}


def _differing(old: Written, new: Written) -> Iterator[str]:
    return (key for key in old | new if old.get(key) != new.get(key))


def _fields(shown: Written, own: tuple[str, ...]) -> dict[str, str]:
    other = {key: value for key, value in shown.items() if key not in own}
    return {key: str(shown.get(key) or "") for key in own} | {OTHER: as_yaml(other)}


def _edited(old: Written, given: Written, own: tuple[str, ...]) -> Written:
    other = {key: value for key, value in old.items() if key not in own}
    if OTHER in given:
        other = _settings(given[OTHER])
    if twice := [key for key in own if key in other]:
        raise UserError(f"'{twice[0]}' has a field of its own. Take it out of the other settings.")
    return {key: value for key in own if (value := given.get(key, old.get(key)))} | other


def _settings(text: str) -> Written:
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


def _private_values(role: Any) -> Written:
    values = role.get("variables") if isinstance(role, dict) else None
    return values if isinstance(values, dict) else {}


def _masked(role: Any) -> Any:
    values = _private_values(role)
    return role | {"variables": dict.fromkeys(values, PRIVATE)} if values else role


def _unmasked(role: Any, old: Any) -> Any:
    """Puts back each private value that was left as its mark."""
    values, before = dict(_private_values(role)), _private_values(old)
    for name, value in values.items():
        if normalize(str(value)) == PRIVATE:
            if name not in before:
                raise UserError(f"Give the private variable '{name}' a value.")
            values[name] = before[name]
    return role | {"variables": values} if values else role
