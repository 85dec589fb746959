"""Any `Request` as a question at the keyboard."""

import re
from typing import NamedTuple

from rich.console import Console

from adapters.terminal import render
from adapters.terminal.keyboard import Keyboard, terminal_caller
from bot.app import Caller
from bot.meeting.values import HERE, TERMINAL, Person, Policy
from bot.meeting.waits.request import Choice, Field, Request
from bot.translation import ENGLISH

NOBODY = Caller(Person(f"{TERMINAL}:nobody", "Greenroom, as nobody is at the keyboard"), HERE)
SKIP = Choice("", "Skip", "skip")  # for a request that the meeting does not wait for


class Response(NamedTuple):
    """Who made which choice, and what they typed for it."""

    caller: Caller
    code: str
    fields: dict[str, str]


class PlainStyle:
    """The `TextStyle` of the terminal: plain text, with nothing cut."""

    tr = ENGLISH

    def quote(self, text: str, most: int) -> str:
        return text

    def bold(self, text: str) -> str:
        return text

    def json(self, text: str) -> str:
        return text

    def fits_json(self, text: str) -> bool:
        return True

    def markdown(self, text: str) -> str | None:
        return None


async def ask(keyboard: Keyboard, console: Console, request: Request, policy: Policy) -> Response:
    """Shows a request, and gets its answer. An empty `code` leaves it unanswered."""
    if keyboard.present:
        _show(console, request, policy)
    words = _words(request)
    default = next((word for word, choice in words.items() if choice.code == request.default), "")
    shown = (f"[{w[0].upper() if w == default else w[0]}]{w[1:]}" for w in words)
    question = f"{request.question} {', '.join(shown)}:"
    while (typed := await keyboard.ask(question)) is not None:
        typed = typed.lower() or default
        if word := next((word for word in words if typed in (word, word[0])), None):
            choice = words[word]
            has_form = choice.form and choice.word_for_form in ("", word)
            fields = choice.form.fields if choice.form and has_form else ()
            given = {field.key: await _fill_in(keyboard, field) for field in fields}
            return Response(terminal_caller(), choice.code, given)
    return Response(NOBODY, request.unattended, dict(request.unattended_fields))


def _show(console: Console, request: Request, policy: Policy) -> None:
    for material in request.material(PlainStyle()):
        if material.title:
            console.print(render.turn(request.state, material.title, material.text))
    if not request.is_in_transcript and (text := request.text(PlainStyle(), policy)):
        console.print(render.plain(text, "yellow"), soft_wrap=True)
    for choice in request.choices():
        if choice.reveals:
            console.print(render.markdown(choice.reveals))


def _words(request: Request) -> dict[str, Choice]:
    choices = [*request.choices(), *([] if request.status else [SKIP])]
    return {word: each for each in choices for word in (each.word, each.word_for_form) if word}


async def _fill_in(keyboard: Keyboard, field: Field) -> str:
    hints = [field.hint, "Put ';' between them." if field.is_list else ""]
    hints.append(f"One of: {', '.join(field.options)}." if field.options else "")
    hints.append("Enter keeps what is there." if field.text else "")
    hint = " ".join(filter(None, hints))
    typed = await keyboard.ask(f"{field.label}{f' ({hint})' if hint else ''}:") or ""
    if field.is_list:
        steps = filter(None, map(str.strip, re.split("[;；]", typed)))
        typed = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    return typed or field.text
