"""Finds the change of a variable that fires a trigger."""

from collections.abc import Iterator

from pydantic import JsonValue

from bot.errors import RefusedError, UserError
from bot.meeting.events import VariableSet
from bot.schedules.stored import Schedule
from bot.spaces import cel
from bot.spaces.templates import Space
from bot.spaces.variables import slots
from bot.storage import variables
from bot.storage.store import Store
from bot.text import normalize

LONGEST_CHAIN = 5  # meetings in a row, each set off by a change made in the one before


class ChainTooLongError(RefusedError):
    """Too many meetings in a row were each started by a change in the one before."""

    def __init__(self, change: VariableSet) -> None:
        super().__init__(
            f"The chain is cut here: {change.key} was changed in {change.conversation}, the last "
            f"of {LONGEST_CHAIN} meetings in a row that triggers set off. A person's change starts "
            "it again. To have it end by itself, give the trigger a condition with 'when'."
        )


async def changes_of(store: Store, task: str) -> list[VariableSet]:
    """A task's changes, oldest first, with each variable's latest even if it is very old."""
    latest = (await variables.latest(store, task)).values()
    by_version = {each.version: each for each in (*latest, *await variables.history(store, task))}
    return [by_version[version] for version in sorted(by_version)]


def is_new_change(schedule: Schedule, change: VariableSet) -> bool:
    """Whether the trigger watches this variable, and has not handled this change yet."""
    watched = normalize(schedule.entry.on_change or "")
    return change.version > schedule.seen and normalize(change.key) == watched


def cause(schedule: Schedule, space: Space, changes: list[VariableSet]) -> VariableSet | None:
    """The change that fires the trigger, if any. Of several, the one in the shortest chain."""
    matching = _matching(schedule, space, changes)
    found = min(matching, key=lambda change: (change.depth, -change.version), default=None)
    if found and found.depth >= LONGEST_CHAIN:
        raise ChainTooLongError(found)
    return found


def _matching(
    schedule: Schedule, space: Space, changes: list[VariableSet]
) -> Iterator[VariableSet]:
    """The new changes that meet the condition, with the variables as each change left them."""
    declared = slots(space)
    values = {key: slot.variable.default for key, slot in declared.items()}
    for change in changes:
        if change.key not in declared or not declared[change.key].variable.fits(change.value):
            continue
        before, values[change.key] = values[change.key], change.value
        if is_new_change(schedule, change) and change.value != before:
            shared = {key: values[key] for key in space.shared_variables if values[key] is not None}
            if _holds(schedule.entry.when, shared):
                yield change


def _holds(condition: str | None, shared: dict[str, JsonValue]) -> bool:
    try:
        return not condition or cel.holds(condition, {"vars": shared})
    except cel.EvaluationError as error:
        raise UserError(f"Its condition 'when' can't be evaluated: {error}.") from None
