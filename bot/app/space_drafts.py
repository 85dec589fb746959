"""Drafts of spaces in chat. Anyone may make one. Its maker and admins edit it; admins save it."""

import hashlib
from collections.abc import Callable
from typing import Any

from bot import clock
from bot.app import saved_spaces, space_generator
from bot.app.application import App
from bot.app.permissions import Caller, is_admin, require_admin
from bot.app.saved_spaces import ChangedMeanwhileError, Version
from bot.errors import ForbiddenError, NotFoundError, RefusedError, UserError
from bot.project.channel_spaces import NO_FILE
from bot.spaces.files import Source
from bot.spaces.raw_space import RawSpace, has_private, name_of, storable
from bot.storage import keys, space_drafts
from bot.storage.space_drafts import KEPT_DAYS, Draft
from bot.text import normalize

__all__ = ["Draft"]

WRITING = "drafts"  # the name of the leases
CHANGED = "This draft has changed meanwhile. Read its card, and try again."


async def from_wish(app: App, caller: Caller, wish: str, *, once: str) -> Draft | None:
    """Opens a draft for `write` to fill. None if a request with this `once` has opened one."""
    return await _open(app, caller, once, wish=space_generator.checked_wish(app, wish))


async def from_written(app: App, caller: Caller, written: RawSpace, *, once: str) -> Draft | None:
    """Opens a draft of this space. None if a request with this `once` has opened one."""
    base = len(await saved_spaces.versions(app, caller.place, name_of(written)))
    return await _open(app, caller, once, written=written, base=base)


async def from_saved(app: App, caller: Caller, name: str, *, once: str) -> Draft | None:
    """Opens a draft of a saved space's next version. None as for `from_written`."""
    latest = await saved_spaces.find(app, caller.place, name)
    if has_private(latest.written or {}):  # a rule's errors could tell its editor the values
        await require_admin(app.project, caller)
    return await _open(app, caller, once, written=latest.written, base=latest.number)


async def load(app: App, caller: Caller, draft_id: str) -> Draft:
    """A draft of the caller's channel, as it is now."""
    draft = await space_drafts.load(app.store, draft_id)
    if not draft or draft.place.channel_id != caller.place.channel_id:
        raise NotFoundError(f"This draft is gone. Drafts are kept for {KEPT_DAYS} days.")
    return draft


async def to_change(app: App, caller: Caller, draft_id: str, revision: int | None) -> Draft:
    """A draft that the caller may change, if it is open, and still at the revision they saw."""
    draft = await load(app, caller, draft_id)
    if draft.by.id != caller.person.id and not await is_admin(app.project, caller):
        raise ForbiddenError(f"Only {draft.by.name} and admins may change this draft.")
    if draft.closed_by:
        raise RefusedError(f"{draft.closed_by.name} already {draft.outcome} this draft.")
    if revision not in (None, draft.revision):
        raise RefusedError(CHANGED)
    return draft


async def replaced(app: App, draft: Draft) -> Version | None:
    """The version that saving the draft would replace, if any."""
    found = await saved_spaces.versions(app, draft.place, name_of(draft.written or {}))
    return next((each for each in found if each.number == draft.base and each.written), None)


async def retry(app: App, caller: Caller, draft_id: str, revision: int) -> None:
    """Readies a draft for `write` again, after a failure or a restart."""
    draft = await to_change(app, caller, draft_id, revision)
    if await app.store.redis.exists(keys.lease(WRITING, draft_id)):
        raise RefusedError("The model is still working on this draft. Please wait a moment.")
    if not await _revise(app, draft, failure=""):
        raise RefusedError(CHANGED)


async def write(app: App, caller: Caller, draft_id: str) -> None:
    """Has the model fill a draft, in one process at a time. A failure is kept in the draft."""

    async def work() -> bool:
        draft = await load(app, caller, draft_id)
        if draft.written or draft.failure or draft.outcome:
            return False
        try:
            written = await space_generator.write(app, caller, draft.wish)
        except UserError as error:
            result: dict[str, Any] = {"failure": app.project.public_error(str(error))}
        else:
            result = {"written": written}
        while not (draft.outcome or await _revise(app, draft, **result)):
            draft = await load(app, caller, draft_id)
        return True

    await app.store.under_lease(WRITING, draft_id, work, 0)


async def edit(
    app: App,
    caller: Caller,
    draft_id: str,
    revision: int,
    *,
    change: Callable[[RawSpace], RawSpace],
    once: str,
) -> None:
    """Changes a draft. It keeps a change that has errors, so that they can be fixed one by one."""
    if (await load(app, caller, draft_id)).once == once:
        return
    draft = await to_change(app, caller, draft_id, revision)
    assert draft.written, "only a card that shows a space has forms"
    written = storable(Source(NO_FILE, change(draft.written)), app.project.secrets.hide).data
    base = draft.base
    if normalize(name := name_of(written)) != normalize(name_of(draft.written)):
        base = len(await saved_spaces.versions(app, draft.place, name))
    if not await _revise(app, draft, written=written, base=base, once=once):
        raise RefusedError(CHANGED)


async def save(app: App, caller: Caller, draft_id: str, revision: int) -> None:
    """Saves the revision that an admin saw. After a rival save, it takes a second click."""
    await require_admin(app.project, caller)
    draft = await to_change(app, caller, draft_id, revision)
    assert draft.written, "only a card that shows a space has this button"
    once = f"{draft.id}:{draft.revision}"
    try:
        version = await saved_spaces.save(
            app, caller, draft.written, base=draft.base, once=once, drafted_by=draft.by
        )
    except ChangedMeanwhileError as conflict:
        await _revise(app, draft, base=conflict.latest.number)
        raise RefusedError(
            f"{conflict} The card now compares this draft with that. To go ahead, save it again."
        ) from None
    saved = {"written": version.written, "base": version.number - 1, "closed_by": version.by}
    while not await _revise(app, draft, outcome="saved", **saved):  # whatever came in between
        draft = await load(app, caller, draft_id)


async def cancel(app: App, caller: Caller, draft_id: str) -> None:
    """Closes a draft without saving it."""
    while True:
        draft = await to_change(app, caller, draft_id, None)
        if await _revise(app, draft, outcome="cancelled", closed_by=caller.person):
            return


async def card(app: App, draft: Draft) -> str | None:
    """The id of the message that shows a draft, once that is known."""
    return await space_drafts.card(app.store, draft.id)


async def set_card(app: App, draft: Draft, message: str) -> None:
    """Records which message shows a draft."""
    await space_drafts.set_card(app.store, draft.id, message)


async def _open(app: App, caller: Caller, once: str, **fields: Any) -> Draft | None:
    own_id = hashlib.sha256(f"{caller.place.channel_id} {once}".encode()).hexdigest()[:16]
    draft = Draft(id=own_id, place=caller.place, by=caller.person, time=clock.now(), **fields)
    return draft if await space_drafts.put(app.store, draft) else None


async def _revise(app: App, draft: Draft, **changes: Any) -> bool:
    revised = draft.model_copy(update={**changes, "revision": draft.revision + 1})
    return await space_drafts.put(app.store, revised)
