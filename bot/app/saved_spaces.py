"""The spaces that are saved in a channel. Anyone there reads them, and admins change them."""

import itertools
from collections.abc import Iterator

from bot import clock
from bot.app import spaces
from bot.app.application import App
from bot.app.permissions import Caller, require_admin
from bot.app.space_preview import preview
from bot.errors import NotFoundError, RefusedError, UserError
from bot.meeting.values import Person, Place
from bot.schedules.stored import every_schedule
from bot.spaces.raw_space import RawSpace, changes, name_of
from bot.spaces.serialization import text_of
from bot.spaces.templates import Space
from bot.storage import saved_spaces, variables
from bot.storage.saved_spaces import Version
from bot.storage.tasks import Task
from bot.text import normalize, shorten, suggest, utc

__all__ = ["Version"]

MOST_IN_A_CHANNEL = 25


class ChangedMeanwhileError(RefusedError):
    """Someone stored another version after the one that a change was based on."""

    def __init__(self, latest: Version) -> None:
        did = f"saved version {latest.number} of" if latest.written else "deleted"
        super().__init__(f"{latest.by.name} {did} '{latest.name}' meanwhile, so nothing changed.")
        self.latest = latest


async def listed(app: App, place: Place) -> list[Version]:
    """The latest version of each space that is saved in the channel."""
    return await saved_spaces.current(app.store, place.channel_id)


async def versions(app: App, place: Place, name: str) -> list[Version]:
    """The versions that have this name, oldest first. There may be none."""
    return await saved_spaces.versions(app.store, place.channel_id, name)


async def history(app: App, place: Place, name: str) -> list[Version]:
    """A space's versions, also if it is deleted. Raises `NotFoundError` if there are none."""
    if found := await versions(app, place, name):
        return found
    if app.project.spaces.has(name):
        raise NotFoundError(f"'{name}' is one of the project's spaces, which are kept in files.")
    fix = suggest(name, (each.name for each in await listed(app, place)))
    raise NotFoundError(f"No space '{shorten(name, 70)}' is saved in this channel. {fix}")


async def find(app: App, place: Place, name: str, number: int | None = None) -> Version:
    """A version of a space, by default its latest. Raises `NotFoundError` for a deletion."""
    return _numbered(await history(app, place, name), number)


def obstacle(app: App, place: Place, version: Version) -> str:
    """Why meetings can't use this version now, if they can't."""
    assert version.written
    if app.project.spaces.has(version.name):
        return "A space in the project folder has this name, and is used in its place. Rename it."
    checked = preview(app.project, place, version.written)
    return "" if checked.space else " ".join(["It can't be used as it is.", *checked.problems])


def history_lines(found: list[Version]) -> Iterator[str]:
    """For each version, oldest first: who made it, when, and what it changed."""
    for before, version in itertools.pairwise([None, *found]):
        assert version
        what = "created"
        if not version.written:
            what = "deleted"
        elif version.restores:
            what = f"brought back version {version.restores}"
        elif before and before.written:
            what = "changed: " + (", ".join(changes(before.written, version.written)) or "nothing")
        drafter = f", from a draft by {version.drafted_by.name}" if version.drafted_by else ""
        who = version.by.name + drafter
        yield f"Version {version.number} · {who} · {utc(version.time)} · {what}"


def as_file(place: Place, version: Version, suffix: str) -> str:
    """The text of a file for the project folder, where it would still be for its channel alone."""
    assert version.written
    only_here = {"channels": [place.channel_id]} if place.in_chat else {}
    return text_of(version.written | only_here, suffix)


async def save(
    app: App,
    caller: Caller,
    written: RawSpace,
    *,
    base: int,
    once: str,
    drafted_by: Person | None = None,
) -> Version:
    """Stores the version after `base`, which is 0 for a new name. For admins.

    Raises `ChangedMeanwhileError` if that is not the latest. Of saves with one `once`, one counts.
    """
    await require_admin(app.project, caller)
    version = _next(caller, name_of(written), base, written, once)
    drafter = drafted_by if drafted_by and drafted_by.id != caller.person.id else None
    return await _append(app, caller.place, version.model_copy(update={"drafted_by": drafter}))


async def revert(app: App, caller: Caller, name: str, number: int | None, *, once: str) -> Version:
    """Saves an earlier version again, by default the one before the latest. For admins."""
    await require_admin(app.project, caller)
    found = await history(app, caller.place, name)
    if done := _caused_by(once, found):
        return done
    earlier = [each.number for each in found[:-1] if each.written]
    if not earlier and number in (None, len(found)):
        raise UserError(f"'{found[-1].name}' has no earlier version.")
    if number == len(found):
        raise UserError(f"'{found[-1].name}' is at version {len(found)}. Choose an earlier one.")
    old = _numbered(found, earlier[-1] if number is None and earlier else number)
    version = _next(caller, old.name, len(found), old.written, once)
    return await _append(app, caller.place, version.model_copy(update={"restores": old.number}))


async def delete(app: App, caller: Caller, name: str, *, once: str) -> list[str]:
    """Deletes a space, but keeps its history. Returns sentences on what follows. For admins."""
    await require_admin(app.project, caller)
    place, found = caller.place, await history(app, caller.place, name)
    name, wanted = found[-1].name, normalize(name)
    if not _caused_by(once, found):
        await _append(app, place, _next(caller, name, _numbered(found, None).number, None, once))
    if app.project.spaces.has(name):  # the default and the schedules now mean the project's
        return []
    notes = []
    if normalize(await app.store.default_space(place.channel_id) or "") == wanted:
        await app.store.clear_default(place.channel_id)
        notes.append(f"This channel's space is '{spaces.configured(app.project, place)}' again.")
    for each in await every_schedule(app.store, place.channel_id):
        if normalize(each.entry.space) == wanted and not each.is_over:
            notes.append(f"The schedule '{each.name}' can't start without it.")
    return notes


def _next(caller: Caller, name: str, base: int, written: RawSpace | None, once: str) -> Version:
    now = round(clock.now(), 3)
    return Version(
        name=name, number=base + 1, written=written, by=caller.person, time=now, once=once
    )


def _caused_by(once: str, found: list[Version]) -> Version | None:
    return next((each for each in found if each.once == once), None)


def _numbered(found: list[Version], number: int | None) -> Version:
    if number is not None and not 1 <= number <= len(found):
        raise NotFoundError(f"'{found[-1].name}' has no version {number}. See 'space history'.")
    version = found[-1 if number is None else number - 1]
    if not version.written:
        raise NotFoundError(
            f"{version.by.name} deleted '{version.name}' in version {version.number}. "
            f"'space revert {version.name} {version.number - 1}' brings it back."
        )
    return version


async def _append(app: App, place: Place, version: Version) -> Version:
    while True:
        found = await versions(app, place, version.name)
        if done := _caused_by(version.once, found):
            return done
        if found and len(found) != version.number - 1:
            raise ChangedMeanwhileError(found[-1])
        version = version.model_copy(update={"number": len(found) + 1})
        if version.written:
            checked = preview(app.project, place, version.written)
            if not checked.space:
                raise UserError(" ".join(["That can't be saved.", *checked.problems]))
            await _require_room(app, place, checked.space, found)
        if await saved_spaces.append(app.store, place.channel_id, version):
            return version


async def _require_room(app: App, place: Place, space: Space, found: list[Version]) -> None:
    """Raises `UserError` if the channel is full, or the name would give a space others' values."""
    if not (found and found[-1].written) and len(await listed(app, place)) >= MOST_IN_A_CHANNEL:
        raise UserError(f"A channel holds up to {MOST_IN_A_CHANNEL} spaces. Delete one.")
    left = await variables.latest(app.store, Task.of(place.channel_id, space).id)
    if not found and any(change.role for change in left.values()):
        raise UserError(
            f"An earlier space called '{space.name}' left private values in this channel. "
            "Choose another name."
        )
