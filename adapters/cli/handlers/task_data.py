"""`greenroom set`, `vars` and `memory`."""

from typing import Any

from adapters.cli.process import with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import printable
from adapters.terminal.views import print_json
from bot.meeting.events import VariableSet
from bot.meeting.messages import variable_line
from bot.meeting_setup import place_named, task_for
from bot.project import Project
from bot.spaces.variables import Slot, Variable, show_value, slots, type_of
from bot.storage import memory, variables
from bot.storage.tasks import Task
from bot.text import counted, shorten, utc


def set_values(space: str, channel: str | None, assignments: list[str]) -> None:
    project, task = _task(space, channel)
    lines, by = list(map(project.secrets.hide, assignments)), current_user()
    for change in with_store(project, lambda store: variables.assign(store, task, by, lines)):
        print(printable(variable_line(change)))


def list_values(
    space: str, channel: str | None, private: bool, history: bool, as_json: bool
) -> None:
    project, task = _task(space, channel)
    if history:
        changes = with_store(project, lambda store: variables.history(store, task.id))
        rows = [
            _row(c.key, Slot(c.name, Variable(type=type_of(c.value)), c.role), c, private)
            for c in changes
        ]
    else:
        latest = with_store(project, lambda store: variables.in_force(store, task))
        rows = [
            _row(key, slot, latest.get(key), private) for key, slot in slots(task.space).items()
        ]
    for row in rows:
        print_json(row) if as_json else print(printable(_line(row)))
    if not (rows or as_json):
        print("Nothing has been set." if history else "This space has no variables.")


def notes(space: str, channel: str | None, erase: str | None, as_json: bool) -> None:
    project, task = _task(space, channel)
    if erase:
        count = with_store(project, lambda store: memory.erase(store, task.id, erase))
        return (
            print_json({"type": "erased", "notes": count})
            if as_json
            else print(f"Erased {counted(count, 'note')}.")
        )
    kept = with_store(project, lambda store: memory.recall(store, task.id))
    for each in kept:
        if as_json:
            print_json({"type": "note", "id": each.id, **dict(each)})
        else:
            print(printable(f"{each.id}  {each.role}: {shorten(each.text, len(each.text))}"))
    if not (kept or as_json):
        print("Its agents remember nothing.")
    return None


def _task(space: str, channel: str | None) -> tuple[Project, Task]:
    project = Project()
    return project, task_for(project.space(space)[0], place_named(channel))


def _row(key: str, slot: Slot, change: VariableSet | None, private: bool) -> dict[str, Any]:
    row = {"type": "variable", "name": key, "kind": slot.variable.type, "private": bool(slot.role)}
    value = {"value": change.value if change else slot.variable.default}
    origin = change and {
        "by": change.by.name,
        "time": change.time,
        "conversation": change.conversation,
    }
    return row | (value if private or not slot.role else {}) | (origin or {})


def _line(row: dict[str, Any]) -> str:
    value = row.get("value", "(private)")
    line = f"{row['name']} ({row['kind']}) = {'(not set)' if value is None else show_value(value)}"
    return f"{line}  · {row['by']}, {utc(row['time'])}" if "by" in row else line
