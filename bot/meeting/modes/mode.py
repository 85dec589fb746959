"""Whose turn it is, in each mode."""

from bot.meeting import events as e
from bot.meeting.prompts.reply_schemas import ChairReply
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.text import named, shorten


def speakers_left(state: State) -> list[str]:
    """Those who have yet to speak in this round, in order."""
    cast = state.space.cast
    if state.concluded:
        return []
    match state.space.mode:
        case "debate" if state.round < state.rounds:
            cast = cast[:-1]  # the judge speaks once, last of all
        case "moderated":
            return _longest_silent(state)[: len(cast) - 1 - len(state.taken)]
        case "role_play" if state.withheld.intersection(state.taken):
            return []  # there is no instruction to carry out
    done = {state.turns[turn].speaker for turn in state.taken}
    return [name for name in cast if name not in done]


def due(state: State) -> list[Turn]:
    """The turns to be written now, at the same time. None, if the round is over."""
    left, cast, number = speakers_left(state), state.space.cast, state.round
    if not left:
        return []
    match state.space.mode:
        case "panel" if number == 1:
            return [Turn(speaker, number) for speaker in left]
        case "debate":
            cue = "ruling" if left[0] == cast[-1] else "opening" if number == 1 else "rebuttal"
            return [Turn(left[0], number, cue=cue)]
        case "moderated" if state.called:
            return [Turn(state.called, number, cue="called")]
        case "moderated":
            return [Turn(cast[0], number, "chair")]
        case "role_play":
            return [Turn(left[0], number, cue="instruct" if left[0] == cast[0] else "solve")]
    return [Turn(left[0], number)]


def chaired(state: State, proposal: ChairReply | None) -> list[e.Event]:
    """The chair only proposes. If it is out of order, the floor goes to the longest silent."""
    waiting = _longest_silent(state)
    if not proposal:
        fault = "could not be read"
    elif proposal.close:
        if all(map(state.kept_turns, waiting)):
            return [e.Concluded(), e.Noted(f"{state.space.cast[0]} closes the discussion.")]
        fault = "would close before everyone has spoken"
    elif not (speaker := named(proposal.next, waiting)):
        fault = "names nobody who may speak"
    elif speaker == waiting[-1] and state.kept_turns(speaker):
        fault = f"would have {speaker} speak twice in a row"
    else:
        return [e.Called(speaker, shorten(proposal.question, 500))]
    return [e.Noted(f"The chair's proposal {fault}, so {waiting[0]} speaks."), e.Called(waiting[0])]


def _longest_silent(state: State) -> list[str]:
    return sorted(state.space.cast[1:], key=lambda name: max(state.kept_turns(name), default=-1))
