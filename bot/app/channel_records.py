"""A channel's audit and transcripts, for those who can read it."""

from collections.abc import AsyncIterator
from typing import Any

from bot.app import conversations
from bot.app.application import App
from bot.app.permissions import Caller, Visibility
from bot.errors import NotFoundError
from bot.storage import audit
from bot.storage.log import Log


async def logs(app: App, caller: Caller, name: str = "") -> AsyncIterator[Log]:
    """The meetings of the caller's channel, or the one whose id starts with `name`."""
    visible, channel, is_any = Visibility(caller), caller.place.channel_id, False
    for task in await conversations.tasks(app):
        held = await app.store.conversations(task) if task.channel == channel else []
        for conversation in (each for each in reversed(held) if each.startswith(name)):
            log = await app.store.log(conversation)
            if log.length and await visible.of_meeting(log.state.place, log.state.start.by):
                is_any = True
                yield log
    if name and not is_any:
        raise NotFoundError(f"No meeting of this channel has an id that starts with '{name}'.")


async def writes(app: App, caller: Caller) -> list[dict[str, Any]]:
    """The audit of the caller's channel, oldest first. It includes meetings that have expired."""
    found = {log.id: list(audit.rows(log, reads=False)) async for log in logs(app, caller)}
    if caller.place.direct or await Visibility(caller).of_channel(caller.place):
        for conversation in await audit.kept(app.store):
            found[conversation] = await audit.kept_rows(app.store, conversation, caller.place)
    return sorted((row for each in found.values() for row in each), key=lambda r: r["asked_at"])
