"""Puts an agent's notes, and passages from knowledge bases, into its turn."""

from collections.abc import Iterator

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State


def recall(state: State, command: c.RecallNotes) -> list[e.Event]:
    """Gives a speaker those of the notes that are not in its prompt yet."""
    seen = _in_view(state, command.turn)
    known = {note for item in seen if isinstance(item, e.NotesRecalled) for note in item.notes}
    notes = tuple(note for note in command.notes if note not in known)
    return (
        [e.NotesRecalled(command.turn, notes)] if notes and command.turn in state.turns.open else []
    )


def retrieve(state: State, command: c.AddPassages) -> list[e.Event]:
    """Gives a speaker those of the passages that are not in its prompt yet."""
    seen = _in_view(state, command.turn)
    known = {
        passage
        for item in seen
        if isinstance(item, e.PassagesRetrieved)
        for passage in item.passages
    }
    passages = tuple(passage for passage in command.passages if passage not in known)
    return [e.PassagesRetrieved(command.turn, passages)] if command.turn in state.turns.open else []


def _in_view(state: State, turn: int) -> Iterator[e.NotesRecalled | e.PassagesRetrieved]:
    """The notes and passages in this speaker's prompt. Summarised ones can be given again."""
    speaker = state.turns[turn].speaker
    for item in state.history.items[state.history.summarised :]:
        if (
            isinstance(item, e.NotesRecalled | e.PassagesRetrieved)
            and state.turns[item.turn].speaker == speaker
        ):
            yield item
