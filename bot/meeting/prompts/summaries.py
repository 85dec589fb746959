"""Makes room in a long meeting, by having its older turns summarised."""

import itertools

from bot.meeting import events as e
from bot.meeting.minutes import give_up
from bot.meeting.state import State
from bot.meeting.state_items import LASTING, Item, characters
from bot.meeting.values import Turn

TOO_LONG = (
    "The meeting does not fit the model's context, even with its older turns summarised. "
    "Choose a model with a larger one, or lower its 'reply_tokens'."
)

SHARE = 0.7  # of what can be summarised; the latest turns stay word for word
WORTHWHILE = 2000  # characters


def shorten_history(state: State, turn: int, now: float, *, must: bool) -> list[e.Event]:
    """Opens a turn that summarises older turns. With nothing to gain, `must` fails the meeting."""
    if turn not in state.turns.open or state.turns.open[turn].call is not None:
        return []
    crowded = state.turns[turn]
    again = crowded.purpose == "summary"
    if not again and any(state.turns[other].purpose == "summary" for other in state.turns.open):
        return []
    first = state.history.summarised
    sizes = [_size(item) for item in state.history.items[first : crowded.upto if again else None]]
    if not must and (again or sum(sizes) < WORTHWHILE):
        return []
    # If even the summary's own prompt is too long, it covers half as much.
    totals = list(itertools.accumulate(sizes))
    count = sum(1 for total in totals if total <= (0.5 if again else SHARE) * totals[-1])
    # This round's turns stay word for word, as a critic may yet judge them.
    items, taken = state.history.items, state.turns.taken
    current = (n for n, it in enumerate(items) if isinstance(it, e.Spoke) and it.turn in taken)
    count = min(count, max(next(current, len(items)) - first, 0))
    count = max(count, next((index + 1 for index, size in enumerate(sizes) if size), 0))
    if not any(sizes[:count]) or (again and not any(sizes[count:])):
        return give_up(state, TOO_LONG, now)
    summary = e.TurnOpened(Turn(crowded.speaker, state.round, "summary", upto=first + count))
    return [e.StructuredReplyRead(turn), summary] if again else [summary]


def _size(item: Item) -> int:
    """What people said is never summarised, and so counts for nothing here."""
    return 0 if isinstance(item, LASTING) else characters(item)
