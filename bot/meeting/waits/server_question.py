"""An MCP server asks something during a call, and a person answers, declines or lets it pass."""

import json
from collections.abc import Iterable
from typing import Any

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ServerInput, ToolExecution
from bot.meeting.tools.server_questions import unanswered
from bot.meeting.values import Policy
from bot.meeting.waits import schema_form
from bot.meeting.waits.approval import WriteRequest
from bot.meeting.waits.question import ON_A_BUTTON
from bot.meeting.waits.request import Choice, Form, TextStyle
from bot.text import shorten
from bot.translation import ENGLISH, Translator

MESSAGE_CHARACTERS, MOST_BUTTONS = 700, 4
HELD_SECONDS = 600  # the most that a call is kept open for an answer


class ServerQuestion(WriteRequest):
    """Asks anyone on the team or, since the answer may change what a write does, its approvers."""

    kind, codes = "server_question", ("fill", "pick", "decline", "unanswered")
    form_codes, order = ("fill",), 2
    status, question = "waiting for an answer", "Your answer?"
    unattended, takes_questions = "unanswered", False

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        inputs = (each for execution in state.unfinished for each in execution.inputs)
        return (each.wanted.number for each in inputs if not each.given)

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        return [event.number] if isinstance(event, e.InputWanted) else []

    @property
    def input(self) -> ServerInput:
        inputs = (each for execution in self.state.executions for each in execution.inputs)
        return next(each for each in inputs if each.wanted.number == self.number)

    @property
    def execution(self) -> ToolExecution:
        return self.state.executions[self.input.wanted.use]

    @property
    def tool(self) -> str:
        return self.execution.call.tool if self.execution.call.write else ""

    @property
    def is_held(self) -> bool:
        return self.input.wanted.is_held

    def text(self, style: TextStyle, policy: Policy) -> str:
        tr, quote, given = style.tr, style.quote, self.input.given
        tool = style.bold(quote(self.execution.call.tool, 80))
        message = quote(self.input.wanted.question.message, MESSAGE_CHARACTERS)
        heading = tr("The server of {tool} asks: {question}", tool=tool, question=message)
        if self.is_pending:
            titles = enumerate(self._quick_answers(tr), 1)
            options = (f"{number}. {quote(title, 80)}" for number, title in titles)
            who = [tr("As this is a write, an approver has to answer.")] if self.tool else []
            care = [] if self._quick_answers(tr) else [tr("Never give a password or a key.")]
            return "\n".join([heading, *options, *who, *care])
        if not (given and given.by):
            return f"{heading}\n{tr('Nobody answered, so the meeting went on without it.')}"
        name, answer = quote(given.by.name, 80), quote(given.content, 500)
        if given.action == "decline":
            return f"{heading}\n{tr('{name} declined.', name=name)}"
        return f"{heading}\n{tr('{name} answered: {answer}', name=name, answer=answer)}"

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        answers = [
            Choice(f"pick{n}", shorten(label, ON_A_BUTTON), str(n), needs_reading=True)
            for n, label in enumerate(self._quick_answers(tr), 1)
        ]
        if not answers:
            form = Form(tr("Answer the question"), tr("Send"), schema_form.fields(self._schema, tr))
            answers = [
                Choice("fill", tr("Write an answer"), "write", form=form, needs_reading=True)
            ]
        return [*answers, Choice("decline", tr("Decline"), "decline", "danger")]

    def listed(self, policy: Policy) -> tuple[str, ...]:
        return super().listed(policy) if self.tool else ()

    def check(self, choice: str, responder: c.Responder) -> None:
        super().check(choice, responder)
        if self.tool:
            self.listed_as(responder)

    def why_closed(self) -> str:
        if (given := self.input.given) and given.by:
            return f"{given.by.name} has already answered this question."
        return super().why_closed()

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        use, by = self.execution.id, command.responder.by
        if command.choice == "unanswered":
            return unanswered(self.input.wanted, now)
        if command.choice == "decline":
            return [e.InputGiven(use, self.number, "decline", by=by)]
        quick = enumerate(self._quick_answers(ENGLISH).values(), 1)
        content = {f"pick{n}": each for n, each in quick}.get(command.choice)
        content = content or schema_form.content(self._schema, command.fields)
        return [e.InputGiven(use, self.number, "accept", content, by)]

    def deadline(self) -> float | None:
        """None while the meeting is paused, unless a call is being kept open."""
        since, seconds = self.input.wanted.time, self.state.space.ask_person.timeout_seconds
        if self.is_held:
            return since + min(seconds, HELD_SECONDS)
        return None if self.state.paused else since + seconds

    def on_deadline(self, now: float) -> list[e.Event]:
        """Of questions that came together, the first that waits ends the call."""
        first = next(each for each in self.execution.inputs if not each.given)
        return unanswered(first.wanted, now) if self.is_held or first == self.input else []

    @property
    def _schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = json.loads(self.input.wanted.question.schema)
        return schema

    def _quick_answers(self, tr: Translator) -> dict[str, str]:
        """The JSON for each button, if the question is a confirmation or one short choice."""
        match list(schema_form.properties(self._schema).items()):
            case []:
                return {tr("Agree"): "{}"}
            case [(name, about)] if about.get("type") != "array":
                options = schema_form.options(about)
                if len(options) <= MOST_BUTTONS:
                    return {
                        title: json.dumps({name: value}, ensure_ascii=False)
                        for title, value in options.items()
                    }
        return {}


KIND = ServerQuestion
