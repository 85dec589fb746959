"""Makes room in a long meeting, by having its older turns summarised."""

import itertools

from bot.meeting import events as e
from bot.meeting.endings import end
from bot.meeting.minutes import fallback_events
from bot.meeting.records import LASTING, Item, characters
from bot.meeting.state import State
from bot.meeting.values import Turn

TOO_LONG = (
    "The meeting does not fit the model's context, even with its older turns summarised. "
    "Choose a model with a larger one, or lower its 'reply_tokens'."
)

SHARE = 0.7  # of what can be summarised; the latest turns stay word for word
WORTHWHILE = 2000  # characters


def make_room(state: State, turn: int, must: bool) -> list[e.Event]:
    """Nothing if there is too little to gain, unless it must be done: then the meeting fails."""
    if turn not in state.turns.open or state.turns.open[turn].call is not None:
        return []
    crowded = state.turns[turn]
    again = crowded.purpose == "summary"
    if not again and any(state.turns[other].purpose == "summary" for other in state.turns.open):
        return []
    first = state.history.summary.upto if state.history.summary else 0
    sizes = [_size(item) for item in state.history.items[first : crowded.upto if again else None]]
    if not must and (again or sum(sizes) < WORTHWHILE):
        return []
    # If even the summary's own prompt is too long, it takes on half as much.
    totals = list(itertools.accumulate(sizes))
    count = sum(1 for total in totals if total <= (0.5 if again else SHARE) * totals[-1])
    in_hand = (
        n
        for n, item in enumerate(state.history.items)
        if isinstance(item, e.Spoke) and item.turn in state.turns.taken
    )
    count = min(
        count, max(next(in_hand, len(state.history.items)) - first, 0)
    )  # a critic may yet judge it
    count = max(count, next((index + 1 for index, size in enumerate(sizes) if size), 0))
    if not any(sizes[:count]) or (again and not any(sizes[count:])):
        return (
            fallback_events(state, TOO_LONG)
            if state.closing
            else end(state, e.Ended("failed", TOO_LONG))
        )
    summary = e.TurnOpened(Turn(crowded.speaker, state.round, "summary", upto=first + count))
    return [e.Filed(turn), summary] if again else [summary]


def _size(item: Item) -> int:
    """What people said is never summarised, and so counts for nothing here."""
    return 0 if isinstance(item, LASTING) else characters(item)
