"""`focus_on_disputes`: a later round is about what is disputed, and is skipped if nothing is."""

from bot.meeting import events as e
from bot.meeting.prompts.reply_schemas import DisputesReply, read
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.text import shorten

FINDER = "Secretary"
MOST_POINTS = 3


def after_round(state: State) -> list[e.Event]:
    """Asks what is in dispute, if another round is planned and several have spoken."""
    found, turns = state.comparisons.disputes, state.turns
    is_last = state.round >= state.rounds or turns.concluded
    if not state.space.focus_on_disputes or is_last or (found and found.round == state.round):
        return []
    return [e.TurnOpened(Turn(FINDER, state.round, "disputes"))] if len(turns.taken) > 1 else []


def from_reply(state: State, turn: int, reply: str) -> list[e.Event]:
    """Records the points. If the reply can't be read, the next round is an ordinary one."""
    if not (found := read(DisputesReply, reply)):
        return [e.StructuredReplyRead(turn), e.DisputesFound(state.round, None)]
    points = tuple(shorten(point, 400) for point in found.disputes if point)[:MOST_POINTS]
    events: list[e.Event] = [e.StructuredReplyRead(turn), e.DisputesFound(state.round, points)]
    if points or state.has_unheard_reply():
        return events
    return [
        *events,
        e.RemarkAdded("Nothing is in dispute, so there is no further round."),
        e.Concluded(),
    ]


def are_open(state: State) -> bool:
    """Whether the last round left points in dispute for this one."""
    found = state.comparisons.disputes
    return bool(found and found.points and found.round == state.round - 1)
