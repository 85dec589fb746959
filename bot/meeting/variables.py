"""A meeting's variables: how it hears of its task's changes, and how it sets its own."""

import json
from collections.abc import Iterable
from contextlib import suppress

from bot.errors import Mistake
from bot.meeting import events as e
from bot.meeting.state import State, Use
from bot.meeting.values import SET_VARIABLE
from bot.spaces.variables import Slot, Values, slots


def heard(state: State, changes: Iterable[e.VariableSet]) -> list[e.VariableSet]:
    """Of a task's changes, those that are new and that this meeting has no value of its own for."""
    declared = slots(state.start.space)
    return [
        change
        for change in sorted(changes, key=lambda change: change.version)
        if (
            not change.version
            or (change.version > state.seen and change.key not in state.start.own)
        )
        and (slot := declared.get(change.key))
        and slot.variable.fits(change.value)
    ]


def settable(state: State, speaker: str, private: bool) -> dict[str, Slot]:
    """What an agent's tool may set, by the name that the agent knows it under."""
    seat = state.seat(speaker)
    return {
        slot.name: slot
        for slot in slots(state.start.space).values()
        if slot.role == (seat if private else "") and slot.variable.allows(seat)
    }


def proposed(state: State, use: Use) -> Values:
    """What this call would set, and the calls before it in its reply that are yet to run."""
    changes: Values = {}
    for other in (state.uses[number] for number in use.batch if number <= use.id):
        if other.call.tool == SET_VARIABLE and not other.end:
            arguments = json.loads(other.call.arguments)
            with suppress(Mistake):  # the tool will say so
                variable = state.space.shared_variables[arguments["name"]]
                changes[arguments["name"]] = variable.accept(arguments["name"], arguments["value"])
    return changes
