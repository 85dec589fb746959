"""The button under the minutes, with which a person corrects them."""

from collections.abc import Iterable

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.results import corrections
from bot.meeting.state import State
from bot.meeting.values import Policy
from bot.meeting.waits.request import Choice, Field, Form, Request, TextStyle
from bot.translation import ENGLISH, Translator

MOST_EDITABLE = 2800  # characters. Longer minutes get a note, as they don't fit in a form


class Correction(Request):
    """Its number is the version of the minutes, so nobody overwrites one unseen."""

    kind, codes, form_codes = "minutes", ("correct",), ("correct",)
    question, is_in_inbox = "Are the minutes right?", False

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        count = len(state.results.versions)
        return [count - 1] if count and state.place.in_chat else []

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        return []  # it has no card of its own

    def text(self, style: TextStyle, policy: Policy) -> str:
        return corrections.body(self.state, self.number, tr=style.tr)

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        text = corrections.body(self.state, self.number, tr=tr)
        field = Field("minutes", tr("Minutes"), text=text)
        if len(text) > MOST_EDITABLE:
            field = Field("note", tr("Correction"), tr("It is put above the minutes."))
        form = Form(tr("Correct the minutes"), tr("Save"), (field,))
        return [Choice("correct", tr("Correct"), "correct", form=form, needs_reading=True)]

    def why_closed(self) -> str:
        return "These minutes have changed meanwhile. Correct their latest version."

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        is_whole = "minutes" in command.fields
        text = command.fields.get("minutes" if is_whole else "note", "")
        return corrections.correct(self.state, command.responder.by, text, whole=is_whole)


KIND = Correction
