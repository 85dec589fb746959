"""Changes a meeting's checklist."""

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import ChecklistStep
from bot.text import shorten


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
