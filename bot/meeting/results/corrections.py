"""The minutes as people have corrected them, and as agents are shown them after the end."""

from dataclasses import replace

from bot.errors import RefusedError
from bot.meeting import events as e
from bot.meeting import minutes
from bot.meeting.results import actions
from bot.meeting.state import State
from bot.meeting.values import Person, Quote, Reading
from bot.text import start_and_end
from bot.translation import ENGLISH, Translator, translator_for

CORRECTION_CHARACTERS = 4000
SHOWN_CHARACTERS = 8000


def correct(state: State, by: Person, text: str, *, whole: bool = False) -> list[e.Event]:
    """Replaces the minutes' text, or puts a note above it."""
    if not state.results.versions:
        raise RefusedError("This meeting has no minutes yet.")
    if not 0 < len(text := text.strip()) <= CORRECTION_CHARACTERS:
        raise RefusedError(f"A correction holds 1 to {CORRECTION_CHARACTERS:,} characters.")
    if whole and text == body(state, tr=translator_for(state.start.topic, state.space)):
        raise RefusedError("The minutes already say that.")
    return [e.MinutesCorrected(by, text, whole)]


def body(
    state: State, version: int = -1, link: minutes.Link = lambda _: None, tr: Translator = ENGLISH
) -> str:
    """A version of the minutes as Markdown, without the actions that have a card."""
    event = state.results.versions[version]
    if isinstance(event, e.MinutesWritten):
        return minutes.markdown(state, _without_actions(event), link, tr)
    if event.whole:
        return event.text
    note = tr("**Correction by {name}:** {text}", name=event.by.name, text=event.text)
    return f"{note}\n\n{body(state, version - 1, link, tr)}"


def signed(state: State, version: int, link: minutes.Link, tr: Translator) -> str:
    """The same, and under it who last rewrote it."""
    text = body(state, version, link, tr)
    for event in reversed(state.results.versions[: version + 1]):
        if isinstance(event, e.MinutesWritten):
            break
        if event.whole:
            return f"{text}\n\n" + tr("_Corrected by {name}._", name=event.by.name)
    return text


def with_actions(state: State, characters: int) -> str:
    """The latest minutes, cut to about this length, and where their actions stand."""
    tr = translator_for(state.start.topic, state.space)
    text = start_and_end(body(state, tr=tr), characters)
    return f"{text}\n\n{actions.as_text(actions.current(state), tr)}".strip()


def show_to_agents(state: State) -> list[e.Event]:
    """Quotes the latest minutes in the history, unless it has them already."""
    if not state.results.versions:
        return []
    quote = Quote(
        "this meeting's minutes, as they stand now", with_actions(state, SHOWN_CHARACTERS)
    )
    shown = e.ReadingFinished(Reading(""), (quote,))
    return [] if shown in state.history.items[state.history.summarised :] else [shown]


def _without_actions(written: e.MinutesWritten) -> e.MinutesWritten:
    if not written.actions:
        return written
    shaped = written.shaped and replace(written.shaped, actions=())
    report = written.report and replace(written.report, follow_ups=())
    return replace(written, shaped=shaped, report=report)
