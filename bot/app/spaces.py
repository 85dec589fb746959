"""The spaces that a channel may use, and the one that it uses unless told otherwise."""

from contextlib import suppress

from bot.app.application import App
from bot.app.permissions import Caller, require_admin
from bot.errors import UserError
from bot.meeting.values import Place
from bot.meeting_setup import task_for
from bot.project import Project
from bot.spaces.templates import Space
from bot.storage import saved_spaces


async def project_in(app: App, place: Place) -> Project:
    """The project as a channel sees it now: its `spaces` include those that were saved there."""
    return await saved_spaces.project_in(app.project, app.store, place)


async def find(app: App, place: Place, name: str) -> Space:
    """The space that a name stands for in a channel. The project's own need no Redis."""
    project = app.project if app.project.spaces.has(name) else await project_in(app, place)
    return project.spaces.get(name)


def usable(project: Project, place: Place) -> list[Space]:
    """The spaces that work, and may be used in this place."""
    spaces = []
    for name in project.spaces.names:
        with suppress(UserError):  # `check` reports the broken ones
            spaces.append(project.spaces.get(name))
    return [space for space in spaces if place.may_use(space.channels)]


async def default(app: App, place: Place) -> str:
    """The name of the space that was chosen for the channel, or else of the config's."""
    chosen = await app.store.default_space(place.channel_id)
    return chosen or configured(app.project, place)


def configured(project: Project, place: Place) -> str:
    """The name of the space that the config gives the channel."""
    return project.config.channels.get(place.channel_id, project.config.default_space)


async def make_default(app: App, caller: Caller, name: str) -> Space:
    """Chooses the channel's space. For admins."""
    await require_admin(app.project, caller)
    space = await find(app, caller.place, name)
    await app.store.make_default(task_for(space, caller.place))
    return space
