"""What a chat platform's delivery asks for and reports, as it keeps a meeting's thread."""

from contextlib import suppress
from dataclasses import replace

from bot.app.application import App
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Place, Quote, Reading
from bot.meeting_setup import endpoints_for
from bot.storage import files
from bot.storage.log import Log


async def conversation_in(app: App, place: Place) -> str | None:
    """The id of the thread's latest conversation."""
    return await app.store.conversation_in(place)


async def log_in(app: App, place: Place) -> Log | None:
    """The log of the thread's latest conversation."""
    return await app.store.log_in(place)


async def place_under(app: App, log: Log, message: str, *, as_thread: bool = True) -> None:
    """Reports the message that a meeting was announced in. Replies to it reach the meeting."""
    if as_thread:
        await app.store.assign(log.id, replace(log.state.place, thread=message))
    await log.submit(c.PlaceIn(message))


async def want_new_thread(log: Log) -> None:
    """Has a meeting announced again, as its thread is gone."""
    wanted = next(event for event, _ in log.events() if isinstance(event, e.ThreadWanted))
    await log.submit(c.FindThread(wanted))


async def brief(
    app: App, log: Log, reading: Reading, *, quotes: list[Quote], left_out: list[str]
) -> None:
    """Gives the agents what was read from the platform, and says what was not."""
    hide = app.project.secrets.hide
    hidden = tuple(Quote(hide(quote.source), hide(quote.text)) for quote in quotes)
    await log.submit(c.Brief(reading, hidden, tuple(map(hide, left_out))))


async def keep_file(app: App, log: Log, name: str, content: bytes) -> None:
    """Stores an attachment for the tool `file_reader`."""
    await files.keep(app.store, log.id, name, content)


def smallest_context(app: App, state: State) -> int | None:
    """The smallest context of the meeting's models, in tokens, if any is known."""
    with suppress(UserError):
        contexts = (each.context_tokens for each in endpoints_for(app.project, state.space))
        return min(filter(None, contexts), default=None)
    return None
