"""Edits the posted minutes after a correction."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.delivery.sender import TRIES_AS_MARKDOWN, Sender
from adapters.chat.platform import CannotPostError, OutcomeUnknownError, Post, RejectedError
from adapters.chat.render.posts import Corrected
from bot.meeting.values import Place


async def update_minutes(sender: Sender, corrected: Corrected, key: str) -> None:
    """Edits each post. What is new, or can't be edited, is posted; what is left over is deleted."""
    receipt, place = sender.receipt, sender.log.state.place
    for index, post in enumerate(corrected.posts):
        if (part := f"{key}.{index}") in receipt.done:
            continue
        posted = receipt.minutes[index : index + 1]
        if not (posted and await _edit(sender, place, posted[0], post)):
            message, _ = await sender.post_with_fallback(post, part)
            receipt.minutes[index : index + 1] = [message]
        await sender.done(part)
    for message in receipt.minutes[len(corrected.posts) :]:
        with suppress(RejectedError):
            delete = partial(sender.platform.delete, place, message)
            await RateLimiter(sender.app, place, "edit").call(delete)
    del receipt.minutes[len(corrected.posts) :]
    if receipt.excerpt:
        with suppress(CannotPostError):
            await _edit(sender, replace(place, thread=""), receipt.excerpt, corrected.excerpt)


async def _edit(sender: Sender, place: Place, message: str, post: Post) -> bool:
    edit = partial(sender.platform.edit, place, message, post)
    with suppress(RejectedError, OutcomeUnknownError):
        await RateLimiter(sender.app, place, "edit").call(edit, TRIES_AS_MARKDOWN)
        return True
    return False
