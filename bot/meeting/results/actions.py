"""Actions from the minutes: how people change them, when they fall due, and how they read."""

from collections.abc import Callable, Iterator

from bot.dates import due_date, due_time
from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ActionItem
from bot.text import shorten
from bot.translation import Translator

Quoting = Callable[[str, int], str]


def change(state: State, command: c.ChangeAction, now: float) -> list[e.Event]:
    """Takes, gives, closes or dates an open action, or reopens a closed one."""
    action, due = _find(state, command.number), None
    if command.status == "open" and not action.closed_by:
        raise RefusedError("That action is still open.")
    if command.status != "open" and action.closed_by:
        did = "marked it as done" if action.status == "done" else "dropped it"
        raise RefusedError(f"{action.closed_by.name} has already {did}.")
    if command.due and not (due := due_date(command.due, now, state.start.zone)):
        raise RefusedError(
            "That is not a date in the next five years. Write it as 2027-01-15, tomorrow or Friday."
        )
    return [e.ActionChanged(action.number, command.by, command.status, command.owner, due)]


def reminders(state: State) -> Iterator[tuple[float, e.ActionFellDue]]:
    """Each reminder that is still to come, with its time.

    An action that was already due when it was listed gets none, unless someone has it.
    """
    for action in state.results.open_actions:
        if action.due and not action.reminded:
            time = due_time(action.due, state.start.zone)
            if action.owner or time > action.listed_at:
                yield time, e.ActionFellDue(action.number, action.owner)


def standing(action: ActionItem, tr: Translator, quote: Quoting = shorten) -> str:
    """Who has an action and when it is due, or who closed it."""
    if action.closed_by:
        name = quote(action.closed_by.name, 30)
        is_done = action.status == "done"
        return tr("done by {name}", name=name) if is_done else tr("dropped by {name}", name=name)
    if action.owner:
        owner = tr("{name} has it", name=quote(action.owner.name, 30))
    elif action.named:
        owner = tr("suggested for {name}", name=quote(action.named, 30))
    else:
        owner = tr("nobody has it yet")
    return f"{owner} · {tr('due {date}', date=action.due)}" if action.due else owner


def as_text(actions: list[ActionItem], tr: Translator) -> str:
    """The actions and where each stands, as a list under a heading. Empty if there are none."""
    lines = [f"- {each.text} ({standing(each, tr)})" for each in actions]
    return "\n".join([tr("**Actions**"), *lines]) if lines else ""


def current(state: State) -> list[ActionItem]:
    """The actions that newer minutes have not replaced."""
    return [action for action in state.results.actions if action.status != "replaced"]


def _find(state: State, number: int | None) -> ActionItem:
    actions = state.results.open_actions if number is None else current(state)
    found = [action for action in actions if number in (None, action.number)]
    if len(found) != 1:
        raise RefusedError("Say which action you mean, by its number on the card.")
    return found[0]
