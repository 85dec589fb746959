"""The shape of all that is stored, as lines of text."""

import dataclasses
import json
import re
from typing import Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from adapters.chat.delivery.receipt import Receipt
from bot.archive.records import MinutesRecord
from bot.experiments.experiment import Experiment, Run
from bot.experiments.records import Halt
from bot.knowledge import reply_cache, snapshots, stored
from bot.meeting.events import Event
from bot.meeting.modes import MODES
from bot.schedules.stored import Schedule
from bot.storage.agent_notes import Memory
from bot.storage.audit import COLUMNS
from bot.storage.event_names import STORED_NAMES
from bot.storage.saved_spaces import Version
from bot.storage.space_drafts import Draft
from bot.storage.tasks import Task

REQUIRED = object()
KNOWLEDGE = [
    kind
    for module in (stored, reply_cache, snapshots)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, stored.Stored) and kind is not stored.Stored
]
STORED = [*get_args(Event), Task, Memory, Receipt, Experiment, Run, Halt, Schedule, *KNOWLEDGE]
STORED += [MinutesRecord, Version, Draft]


# Of all these classes, only the events are stored under their names.
RENAMED = {
    "knowledge.Reply": "knowledge.CachedReply",
    "meeting.Step": "meeting.ChecklistStep",
    "runtime": "storage",
    "config": "project",
}


def as_named_today(listing):
    """The lines of a format's file, with each class under the name that it now has."""
    earlier = rf"(?m)^({'|'.join(map(re.escape, RENAMED))})\b"
    return set(re.sub(earlier, lambda found: RENAMED[found[1]], listing).splitlines())


def shapes():
    """For each class, a line for itself, for each field with its default, and for each choice."""
    lines, seen, ahead = {f"audit.{column} = null" for column in COLUMNS}, set(), list(STORED)
    lines |= {f"spaces.Space.mode may be {name}" for name in MODES}
    while ahead:
        if (kind := ahead.pop()) in seen:
            continue
        seen.add(kind)
        name = f"{kind.__module__.split('.')[1]}.{STORED_NAMES.get(kind, kind.__name__)}"
        lines.add(name)
        for field, annotation, default in _fields(kind):
            shown = "required" if default is REQUIRED else _shown(default)
            lines.add(f"{name}.{field} = {shown}")
            for part in _parts(annotation):
                if get_origin(part) is Literal:
                    lines |= {f"{name}.{field} may be {choice}" for choice in get_args(part)}
                elif _fields(part):
                    ahead.append(part)
    return sorted(lines)


def _shown(default):
    """A nested value's own defaults have their lines."""
    if _fields(type(default)) and all(
        getattr(default, field) == usual for field, _, usual in _fields(type(default))
    ):
        return "its defaults"
    return json.dumps(to_jsonable_python(default))


def _fields(kind):
    if not isinstance(kind, type):
        return []
    if issubclass(kind, BaseModel):
        return [
            (
                n,
                f.annotation,
                REQUIRED if f.is_required() else f.get_default(call_default_factory=True),
            )
            for n, f in kind.model_fields.items()
        ]
    if dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        return [(f.name, hints[f.name], _default(f)) for f in dataclasses.fields(kind)]
    if hasattr(kind, "_field_defaults"):
        hints = get_type_hints(kind)
        return [
            (name, hints[name], kind._field_defaults.get(name, REQUIRED)) for name in kind._fields
        ]
    return []


def _default(field):
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return REQUIRED if field.default is dataclasses.MISSING else field.default


def _parts(annotation):
    yield annotation
    if get_origin(annotation) is not Literal:
        for inner in get_args(annotation):
            yield from _parts(inner)
