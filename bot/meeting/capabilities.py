"""What the built-in capabilities put into a meeting: notes, passages and the checklist."""

from collections.abc import Iterator

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import ChecklistStep
from bot.text import shorten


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


def write_checklist(state: State, command: c.WriteChecklist) -> list[e.Event]:
    """Replaces the checklist. A step that was done stays done if its text is the same."""
    done = {step.text for step in state.variables.checklist if step.done}
    texts = (shorten(text, len(text)) for text in command.steps)
    return _checklist(state, command.by, tuple(ChecklistStep(text, text in done) for text in texts))


def tick_step(state: State, command: c.TickStep) -> list[e.Event]:
    """Marks a step of the checklist as done."""
    if not 1 <= command.step <= len(state.variables.checklist):
        raise RefusedError(f"The checklist has {len(state.variables.checklist)} steps.")
    numbered = enumerate(state.variables.checklist, 1)
    steps = tuple(ChecklistStep(step.text, step.done or n == command.step) for n, step in numbered)
    return _checklist(state, command.by, steps)


def _checklist(state: State, by: str, steps: tuple[ChecklistStep, ...]) -> list[e.Event]:
    before = state.variables.checklist
    return [] if steps == before else [e.ChecklistChanged(by, steps, first=not before)]


def _in_view(state: State, turn: int) -> Iterator[e.NotesRecalled | e.PassagesRetrieved]:
    """The notes and passages in this speaker's prompt. Summarised ones can be given again."""
    speaker = state.turns[turn].speaker
    for item in state.history.items[state.history.summarised :]:
        if (
            isinstance(item, e.NotesRecalled | e.PassagesRetrieved)
            and state.turns[item.turn].speaker == speaker
        ):
            yield item
