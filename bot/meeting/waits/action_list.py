"""The card under the minutes, on which people take, finish or drop their actions."""

from collections.abc import Iterable

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.results import actions
from bot.meeting.state import State
from bot.meeting.values import ActionStatus, Policy
from bot.meeting.waits.request import Choice, Field, Form, Request, TextStyle
from bot.text import shorten
from bot.translation import ENGLISH, Translator

STATUSES: dict[str, ActionStatus | None] = {"take": None, "done": "done", "drop": "dropped"}
MARKS = {"open": "☐", "done": "☑", "dropped": "☒"}
MOST_SHOWN, CARD_CHARACTERS = 8, 700  # for all their texts, so that the card fits in one post


class ActionList(Request):
    """Its number is the version of the minutes. If several are open, a form asks which is meant."""

    kind = "actions"
    form_codes = tuple(f"actions-{verb}" for verb in STATUSES)
    codes = (*form_codes, *(f"action-{verb}" for verb in STATUSES))
    question, is_in_inbox = "What about the actions?", False

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        return [state.results.listed_in] if state.results.open_actions else []

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        if isinstance(event, e.MinutesWritten) and event.actions:
            return [state.results.version_of(event)]
        return []

    def text(self, style: TextStyle, policy: Policy) -> str:
        tr, current = style.tr, actions.current(self.state)
        if self.number != self.state.results.listed_in:
            return tr("These actions have moved to the newer minutes.")
        shown = sorted(current, key=lambda action: action.status != "open")[:MOST_SHOWN]
        lines = [
            f"{MARKS[each.status]} {each.number}. "
            f"{style.quote(each.text, CARD_CHARACTERS // len(shown))} · "
            + actions.standing(each, tr, style.quote)
            for each in current
            if each in shown
        ]
        more = [tr("And {count} more.", count=len(current) - len(shown))]
        return "\n".join([tr("**Actions**"), *lines, *(more if current[MOST_SHOWN:] else [])])

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        labels = {"take": tr("Take it"), "done": tr("Done"), "drop": tr("Drop")}
        waiting = self.state.results.open_actions
        if len(waiting) == 1:
            number = waiting[0].number
            return [Choice(f"action-{verb}{number}", labels[verb], verb) for verb in STATUSES]
        options = tuple(shorten(f"{each.number}. {each.text}", 75) for each in waiting)
        which = Field("action", tr("Action"), options=options)
        due = Field("due", tr("Due"), tr("Such as 2027-01-15, or Friday."), False, long=False)
        fields = {"take": (which, due), "done": (which,), "drop": (which,)}
        return [
            Choice(f"actions-{verb}", label, verb, form=Form(label, label, fields[verb]))
            for verb, label in labels.items()
        ]

    def why_closed(self) -> str:
        return "No action on this card is open any more."

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        by, fields, choice = command.responder.by, command.fields, command.choice.partition("-")[2]
        verb = choice.rstrip("0123456789")
        if not (number := choice.removeprefix(verb) or fields.get("action", "").partition(".")[0]):
            raise RefusedError("Say which action you mean, by its number on the card.")
        owner, due = by if verb == "take" else None, fields.get("due", "").strip()
        change = c.ChangeAction(by, int(number), STATUSES[verb], owner, due)
        return actions.change(self.state, change, now)

    def deadline(self) -> float | None:
        return min((time for time, _ in actions.reminders(self.state)), default=None)

    def on_deadline(self, now: float) -> list[e.Event]:
        return [reminder for time, reminder in actions.reminders(self.state) if time <= now]


KIND = ActionList
