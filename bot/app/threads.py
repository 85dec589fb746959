"""What a chat platform's delivery asks for and reports, as it keeps a meeting's thread."""

from dataclasses import replace

from bot.app.application import App
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.values import Place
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
    await log.submit(c.SetThread(message))


async def want_new_thread(log: Log) -> None:
    """Has a meeting announced again, as its thread is gone."""
    wanted = (event for event, _ in log.events() if isinstance(event, e.ThreadWanted))
    await log.submit(c.AskForThread(next(wanted, e.ThreadWanted((), log.state.start.topic))))
