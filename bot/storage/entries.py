"""The stored form of a log: one JSON entry for each command that had an effect."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from bot.errors import UserError
from bot.meeting.events import Event
from bot.storage.event_names import STORED_NAMES

FORMAT = 2

_KINDS: dict[str, type[Event]] = {name: kind for kind, name in STORED_NAMES.items()}


class FormatTooNewError(UserError):
    """Stored data that this release can't read, and so must leave alone."""

    def __init__(self, sign: str) -> None:
        super().__init__(
            f"A newer Greenroom stored this data, {sign}. Upgrade Greenroom. The data is unharmed."
        )


@dataclass(frozen=True)
class Entry:
    """The events of one command, and when it was decided."""

    time: float
    events: list[Event]
    once: str | None = None  # the id of what caused it, if that may be delivered again


def encode(entry: Entry) -> bytes:
    """Writes an entry as JSON in the current format."""
    events = [
        {name: _adapter(name).dump_python(event, mode="json", exclude_defaults=True)}
        for event in entry.events
        for name in [STORED_NAMES[type(event)]]
    ]
    once = {"once": entry.once} if entry.once else {}
    return to_json({"v": FORMAT, "time": entry.time, **once, "events": events})


def decode(stored: str) -> Entry:
    """Parses an entry in the current format or an older one."""
    data = _checked(stored)
    events = [
        _adapter(name).validate_python(_with_cause(name, fields) if data["v"] == 1 else fields)
        for event in data["events"]
        for name, fields in event.items()
    ]
    return Entry(data["time"], events, data.get("once"))


def readable(stored: str | bytes) -> dict[str, Any]:
    """Parses stored JSON and drops its version. Raises `FormatTooNewError` for a newer one."""
    data = _checked(stored)
    del data["v"]
    return data


def _checked(stored: str | bytes) -> dict[str, Any]:
    data: dict[str, Any] = from_json(stored)
    if (version := data["v"]) > FORMAT:
        raise FormatTooNewError(f"in format {version}; this one reads up to {FORMAT}")
    return data


def _with_cause(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Adds `cause` to an ending in format 1, which had it only in the text."""
    if name in ("Closing", "Ended") and (detail := fields.get("detail")):
        if fields["reason"] in ("token_limit", "cost_limit"):
            return fields | {"cause": "shared_cap"}
        if detail == "Its experiment was stopped.":
            return fields | {"cause": "experiment"}
    return fields


@cache
def _adapter(name: str) -> TypeAdapter[Event]:
    if name not in _KINDS:
        raise FormatTooNewError(f"with the event '{name}', which this one does not know")
    return TypeAdapter(_KINDS[name])
