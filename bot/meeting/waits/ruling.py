"""A rule with `on_breach: ask` was broken, and a person decides whether to allow that."""

from collections.abc import Iterable

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.rules.notices import rule_notice
from bot.meeting.state import State
from bot.meeting.tools.arguments import exact_arguments
from bot.meeting.values import Policy
from bot.meeting.waits.request import Choice, TextStyle
from bot.meeting.waits.review import CriticRequest
from bot.translation import ENGLISH, Translator


class Ruling(CriticRequest):
    """Asks a critic to allow or refuse an exception to a rule."""

    kind, codes = "ruling", ("allow", "refuse", "read")
    order, takes_questions = 2, False  # no step runs meanwhile
    status, question = "waiting for a person to rule on a breach", "Allow it?"
    default = unattended = "refuse"

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        return (breach.id for breach in state.rules.awaiting_ruling)

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        return [event.id] if isinstance(event, e.RuleBroken) and event.action == "ask" else []

    def text(self, style: TextStyle, policy: Policy) -> str:
        """Describes the breach. A held turn's text is left out, as only a critic may read it."""
        state, breach, tr = self.state, self.state.rules.breaches[self.number], style.tr
        lines = [style.quote(rule_notice(state, breach.event, tr), 800)]
        if breach.event.use is not None:
            arguments = exact_arguments(state.executions[breach.event.use].public, indent=None)
            lines.append(tr("Arguments: {arguments}", arguments=style.quote(arguments, 400)))
        if ruling := breach.ruling:
            moot = tr("This no longer needs an answer.")
            lines.append(style.quote(rule_notice(state, ruling, tr) if ruling.by else moot, 300))
        return "\n".join(lines)

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        choices = [
            Choice("allow", tr("Allow"), "yes", "primary", needs_reading=True),
            Choice("refuse", tr("Refuse"), "no", "danger"),
        ]
        if (turn := self.state.rules.breaches[self.number].event.turn) is not None:
            choices.append(Choice("read", tr("Read it"), "", reveals=self.state.text(turn)))
        return choices

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        return [e.RulingGiven(self.number, command.responder.by, command.choice == "allow")]


KIND = Ruling
