"""A space as it was written, before names are resolved: how it is shown and compared."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from bot.spaces.files import InvalidFileError, Source
from bot.spaces.serialization import text_of

RawSpace = dict[str, Any]  # what a space's file would hold

PRIVATE = "(private)"  # shown in place of a private variable's value
REVIEWERS = ("critic", "supervisor")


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


def as_yaml(written: RawSpace) -> str:
    """The text of a file that holds this."""
    return text_of(written, ".yaml") if written else ""


def roles_in(written: RawSpace) -> list[Any]:
    """The entries under `roles`: each a role's keys, or the name of a role that has a file."""
    roles = written.get("roles") or []
    return list(roles) if isinstance(roles, list) else [roles]


def name_of(entry: Any) -> str:
    """The name of a space, or of an entry under `roles`."""
    return " ".join(str(entry.get("name", "") if isinstance(entry, dict) else entry).split())


def own_roles(written: RawSpace) -> list[RawSpace]:
    """The roles, the critic and the supervisor that are written out, and not only named."""
    entries = [*roles_in(written), *map(written.get, REVIEWERS)]
    return [entry for entry in entries if isinstance(entry, dict)]


def has_private(written: RawSpace) -> bool:
    """Whether any of the space's own roles has a private variable."""
    return any(map(private_values, own_roles(written)))


def without_private(written: RawSpace) -> RawSpace:
    """The space with a mark in place of each private value."""
    reviewers = {key: masked(written[key]) for key in REVIEWERS if key in written}
    return written | reviewers | {"roles": list(map(masked, roles_in(written)))}


def changes(old: RawSpace, new: RawSpace) -> list[str]:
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


def _differing(old: RawSpace, new: RawSpace) -> Iterator[str]:
    return (key for key in old | new if old.get(key) != new.get(key))


def private_values(role: Any) -> dict[str, Any]:
    """The private variables of an entry under `roles`."""
    values = role.get("variables") if isinstance(role, dict) else None
    return values if isinstance(values, dict) else {}


def masked(role: Any) -> Any:
    """An entry under `roles`, with a mark in place of each private value."""
    values = private_values(role)
    return role | {"variables": dict.fromkeys(values, PRIVATE)} if values else role
