"""`greenroom set`, `vars` and `memory`."""

from typing import Any

from adapters.cli.bootstrap import project_with_space, with_app
from adapters.json_lines import print_json
from adapters.terminal.keyboard import terminal_caller
from bot.app import App, task_data
from bot.app.meetings import place_named
from bot.app.task_data import Task
from bot.meeting.events import VariableSet
from bot.meeting.messages import variable_line
from bot.spaces.variables import Slot, Variable, show_value, slots, type_of
from bot.text import counted, printable, shorten, utc


def set_values(space: str, channel: str | None, assignments: list[str]) -> None:
    """Sets a task's variables, and prints each change."""
    app, task = _task(space, channel)
    caller = terminal_caller()
    for change in with_app(app, lambda app: task_data.assign(app, caller, task, assignments)):
        print(printable(variable_line(change)))


def list_values(
    space: str, channel: str | None, private: bool, history: bool, as_json: bool
) -> None:
    """Prints a task's variables, or with `history` their changes."""
    app, task = _task(space, channel)
    if history:
        changes = with_app(app, lambda app: task_data.history(app, task))
        rows = [
            _row(c.key, Slot(c.name, Variable(type=type_of(c.value)), c.role), c, private)
            for c in changes
        ]
    else:
        latest = with_app(app, lambda app: task_data.in_force(app, task))
        declared = slots(task.space).items()
        rows = [_row(key, slot, latest.get(key), private) for key, slot in declared]
    for row in rows:
        print_json(row) if as_json else print(printable(_line(row)))
    if not (rows or as_json):
        print("Nothing has been set." if history else "This space has no variables.")


def notes(space: str, channel: str | None, erase: str | None, as_json: bool) -> None:
    """Prints the notes of a task's agents, or erases some."""
    app, task = _task(space, channel)
    if erase:
        caller = terminal_caller()
        count = with_app(app, lambda app: task_data.erase_notes(app, caller, task, erase))
        if as_json:
            return print_json({"type": "erased", "notes": count})
        return print(f"Erased {counted(count, 'note')}.")
    kept = with_app(app, lambda app: task_data.notes(app, task))
    for each in kept:
        if as_json:
            print_json({"type": "note", "id": each.id, **dict(each)})
        else:
            print(printable(f"{each.id}  {each.role}: {shorten(each.text, len(each.text))}"))
    if not (kept or as_json):
        print("Its agents remember nothing.")
    return None


def _task(space: str, channel: str | None) -> tuple[App, Task]:
    project = project_with_space(space, place := place_named(channel))
    return App(project), task_data.task_for(project.spaces.get(space), place)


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
