"""What a council's member sees of the others: their last drafts, with no names."""

from dataclasses import dataclass

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import Item, ToolRound
from bot.meeting.values import TASK_TOOLS, Turn, Vote
from bot.text import glimpse, start_and_end, without_names

DRAFT_CHARACTERS, RESULT_CHARACTERS, CALLS_SHOWN = 4000, 400, 3


@dataclass(frozen=True)
class Draft:
    """A turn without its speaker, and the tool calls behind it."""

    text: str
    calls: list[str]


def is_blind(viewer: Turn) -> bool:
    """Whether a turn is a member's draft, which may not know who said what."""
    return viewer.cue in ("draft", "recheck")


def is_hidden(state: State, item: Item, viewer: Turn) -> bool:
    """A member's own earlier draft is hidden too, so that it does not favour it among the rest."""
    match item:
        case e.TurnOpened(turn):
            source = turn
        case e.Spoke(number):
            source = state.turns[number]
        case ToolRound(uses) if not uses[0].is_question:
            source = state.turns[uses[0].turn]
        case _:
            return False
    return is_blind(source) and (source.speaker, source.round) != (viewer.speaker, viewer.round)


def drafts(state: State, vote: Vote) -> list[Draft]:
    """The drafts that were counted, by their answers. The most common answer comes last."""
    turns = (turn for position in reversed(vote.positions) for turn in position.turns)
    return [_draft(state, turn) for turn in turns]


def _draft(state: State, turn: int) -> Draft:
    own = (each for each in state.executions if each.turn == turn)
    calls = [
        f"{each.call.tool} {glimpse(each.call.arguments, RESULT_CHARACTERS)} → "
        + glimpse(each.end.result, RESULT_CHARACTERS)
        for each in own
        if each.end and each.outcome == "ok" and each.call.tool not in TASK_TOOLS
    ]
    text = without_names(start_and_end(state.text(turn), DRAFT_CHARACTERS), state.space.cast)
    return Draft(text, calls[-CALLS_SHOWN:])
