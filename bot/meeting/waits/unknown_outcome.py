"""A write that was cut off may or may not have taken effect. Only a person can find out."""

from collections.abc import Iterable

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.tools.evidence import shown_result
from bot.meeting.values import Policy
from bot.meeting.waits.approval import WriteRequest
from bot.meeting.waits.request import Choice, TextStyle
from bot.translation import ENGLISH, Translator


class UnknownOutcome(WriteRequest):
    """Asks an approver whether a write worked. The meeting goes on meanwhile."""

    kind, codes, question = "unknown", ("worked", "failed", "again"), "Did it work?"
    order = 1

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        own = state.executions[state.inherited_executions :]
        return (each.id for each in own if each.is_unknown)

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        if isinstance(event, e.ToolFinished) and event.outcome == "unknown":
            return [event.use]
        return []

    def text(self, style: TextStyle, policy: Policy) -> str:
        write, quote, tr = self.execution, style.quote, style.tr
        assert write.end
        call = f"{quote(self.tool, 80)} {quote(write.call.arguments, 200)}"
        heading = f"{style.bold(tr('Outcome unknown:'))} {call}\n"
        match write.follow_up:
            case e.OutcomeChecked(by=by) as check:
                name, finding = quote(by.name, 80), tr(check.finding)
                return heading + tr("{name} checked: {finding}.", name=name, finding=finding)
            case e.WriteReissued(by=by):
                return heading + tr("{name} asked to run it again.", name=quote(by.name, 80))
        return heading + tr(
            "{why} It may or may not have taken effect, and it will not run again by itself. "
            "An approver should check.",
            why=quote(shown_result(write.end, tr), 200),
        )

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        return [
            Choice("worked", tr("It worked"), "yes"),
            Choice("failed", tr("It didn't"), "no"),
            Choice("again", tr("Run again"), "again"),
        ]

    def check(self, choice: str, responder: c.Responder) -> None:
        super().check(choice, responder)
        self.listed_as(responder)

    def why_closed(self) -> str:
        if self.number < self.state.inherited_executions:
            return "This write belongs to the conversation that this one was forked from."
        if follow_up := self.execution.follow_up:
            return f"{follow_up.by.name} has already answered this."
        return super().why_closed()

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        if command.choice == "again":
            return self.reissued(command, self.execution.call.arguments, now)
        return [e.OutcomeChecked(self.number, command.responder.by, command.choice == "worked")]


KIND = UnknownOutcome
