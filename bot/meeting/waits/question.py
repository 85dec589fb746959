"""The tool `ask_person`: an agent's question waits for a person's answer, or times out."""

import json
from collections.abc import Iterable

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.rules.enforcing import reveals_private
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import ASK_PERSON, Fault, Policy, ToolCall
from bot.meeting.waits.request import Choice, Field, Form, Request, TextStyle
from bot.text import shorten
from bot.translation import ENGLISH, Translator

QUESTION_CHARACTERS, OPTION_CHARACTERS, MOST_OPTIONS = 500, 100, 6
ON_A_BUTTON = 30  # characters
GO_ON = "Go on with your best guess, and say what you assumed."
NOBODY = f"Nobody is here to answer. {GO_ON}"


def refusal(
    state: State, turn: int, call: ToolCall, before: list[ToolCall], now: float
) -> Fault | None:
    """Why a question is not put to people, if so. `before` holds the reply's earlier calls."""
    if state.nobody_to_ask:
        return Fault("not_allowed", NOBODY)
    asked = [each.call for each in state.executions if each.outcome != "error"]
    if sum(each.tool == ASK_PERSON for each in (*asked, *before)) >= state.space.ask_person.most:
        return Fault("too_many_calls", f"This meeting may ask people no more questions. {GO_ON}")
    if reveals_private(state, state.turns[turn].speaker, call.arguments, now):
        return Fault("rule", "The question was not shown: it breaks a rule on private variables.")
    return None


class Question(Request):
    """Asks anyone on the team to pick an option, or to write an answer."""

    kind, codes, form_codes = "question", ("option", "write", "nobody"), ("write",)
    order = 6
    status, question = "waiting for an answer", "Your answer?"
    default, unattended = "write", "nobody"

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        return (each.id for each in state.unfinished if each.call.tool == ASK_PERSON)

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        if not isinstance(event, e.ToolsWanted):
            return []
        calls = state.executions[event.first : event.first + len(event.calls)]
        return (each.id for each in calls if each.is_question)

    @property
    def execution(self) -> ToolExecution:
        return self.state.executions[self.number]

    @property
    def asked(self) -> str:
        return str(json.loads(self.execution.call.arguments)["question"])

    @property
    def options(self) -> list[str]:
        given = json.loads(self.execution.call.arguments).get("options") or []
        return list(dict.fromkeys(filter(None, map(str.strip, given))))

    @property
    def agent(self) -> str:
        return self.state.caller(self.execution)

    def for_agents(self) -> str:
        return "\n".join([self.asked, *self.options])

    def text(self, style: TextStyle, policy: Policy) -> str:
        tr, quote, end = style.tr, style.quote, self.execution.end
        name, asked = style.bold(quote(self.agent, 80)), quote(self.asked, QUESTION_CHARACTERS)
        lines = [tr("{name} asks: {question}", name=name, question=asked)]
        if not end:
            options = enumerate(self.options, 1)
            lines += (f"{number}. {quote(text, OPTION_CHARACTERS)}" for number, text in options)
        elif end.outcome == "ok" and end.by:
            by, answer = quote(end.by.name, 80), quote(end.result, 600)
            lines.append(tr("{name} answered: {answer}", name=by, answer=answer))
        elif end.outcome == "expired":
            lines.append(tr("Nobody answered, so the meeting went on without it."))
        else:
            lines.append(tr("This no longer needs an answer."))
        return "\n".join(lines)

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        options = [
            Choice(f"option{n}", shorten(text, ON_A_BUTTON), str(n), needs_reading=True)
            for n, text in enumerate(self.options, 1)
        ]
        field = Field("answer", tr("Your answer"), shorten(self.asked, 100))
        form = Form(tr("Answer the question"), tr("Send"), (field,))
        return [*options, Choice("write", tr("Write an answer"), "write", form=form)]

    def why_closed(self) -> str:
        if (end := self.execution.end) and end.by:
            return f"{end.by.name} has already answered this question."
        return super().why_closed()

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        if command.choice == "nobody":
            return [e.ToolFinished(self.number, "expired", NOBODY, time=now)]
        options = {f"option{number}": text for number, text in enumerate(self.options, 1)}
        if not (text := options.get(command.choice) or command.fields.get("answer", "").strip()):
            raise RefusedError("The answer is empty.")
        return [e.ToolFinished(self.number, "ok", text, command.responder.by, time=now)]

    def deadline(self) -> float | None:
        """None while the meeting is paused."""
        seconds = self.state.space.ask_person.timeout_seconds
        return None if self.state.paused else self.execution.since + seconds

    def on_deadline(self, now: float) -> list[e.Event]:
        why = f"Nobody answered in time. {GO_ON}"
        return [e.ToolFinished(self.number, "expired", why, time=now)]


KIND = Question
