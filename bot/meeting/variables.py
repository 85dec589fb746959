"""A meeting's variables: how it hears of its task's changes, and how it sets its own."""

import json
from collections.abc import Iterable
from contextlib import suppress

from bot.errors import UserError
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import SET_PRIVATE
from bot.spaces.variables import Slot, Values, slots


def heard(state: State, changes: Iterable[e.VariableSet]) -> list[e.VariableSet]:
    """The task's new changes, except to variables for which this meeting has its own value."""
    declared, seen, own = slots(state.start.space), state.variables.seen, state.start.own
    return [
        change
        for change in sorted(changes, key=lambda change: change.version)
        if (not change.version or (change.version > seen and change.key not in own))
        and (slot := declared.get(change.key))
        and slot.variable.fits(change.value)
    ]


def settable(state: State, speaker: str, private: bool) -> dict[str, Slot]:
    """What an agent's tool may set, by the name that the agent knows it under."""
    role_name = state.original_name(speaker)
    return {
        slot.name: slot
        for slot in slots(state.start.space).values()
        if slot.role == (role_name if private else "") and slot.variable.allows(role_name)
    }


def arguments_of(state: State, execution: ToolExecution) -> Values:
    """A call's arguments, with a variable's new value as it would be stored: "500" may be 500."""
    arguments: Values = json.loads(execution.call.arguments)
    if execution.sets_a_variable:
        name, private = str(arguments["name"]), execution.call.tool == SET_PRIVATE
        with suppress(UserError, KeyError):  # the tool will say so
            variable = settable(state, state.caller(execution), private)[name].variable
            arguments["value"] = variable.accept(name, arguments["value"])
    return arguments


def proposed(state: State, execution: ToolExecution) -> Values:
    """What a call to set a shared variable would change. Empty if another such call is first."""
    is_next = execution.id == min(other.id for other in state.unfinished if other.sets_a_variable)
    arguments = arguments_of(state, execution)
    variable = state.space.shared_variables.get(name := str(arguments["name"]))
    is_valid = is_next and variable and variable.fits(arguments["value"])
    return {name: arguments["value"]} if is_valid else {}
