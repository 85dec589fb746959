"""Who is asking, and what they may do. A `Request` itself says who may answer it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from bot.errors import ForbiddenError
from bot.meeting.values import TERMINAL, Person, Place
from bot.project import Project

FindGroups = Callable[[Place, Person, Sequence[str]], Awaitable[tuple[str, ...]]]
CanRead = Callable[[Place, Person, Place], Awaitable[bool]]


@dataclass(frozen=True)
class Caller:
    """A person, and the place that they act in."""

    person: Person
    place: Place
    find_groups: FindGroups | None = None  # asks their platform
    is_guest: bool = False  # if so, they never freeze writes or act as an admin
    can_read: CanRead | None = None  # asks their platform

    async def groups_among(self, listed: Sequence[str]) -> tuple[str, ...]:
        """Their groups in this list. Nobody is asked if the list has the person's own id."""
        if not (self.find_groups and listed) or self.person.id in listed:
            return ()
        return await self.find_groups(self.place, self.person, listed)

    async def is_among(self, listed: Sequence[str]) -> bool:
        """Whoever uses the terminal has the project's files, so they are on every list."""
        if self.person.platform == TERMINAL or self.person.id in listed:
            return True
        return not self.is_guest and bool(await self.groups_among(listed))


@dataclass(frozen=True)
class Visibility:
    """Tells which meetings a caller may see. Their platform is asked once about each channel."""

    caller: Caller
    _readable: dict[str, bool] = field(default_factory=dict)

    async def of_channel(self, channel: Place) -> bool:
        """Whether they can read this channel. In doubt, they can't."""
        caller = self.caller
        if caller.place.is_terminal:
            return True
        if channel.platform != caller.place.platform or not caller.can_read:
            return False
        if channel.channel not in self._readable:
            is_readable = await caller.can_read(caller.place, caller.person, channel)
            self._readable[channel.channel] = is_readable
        return self._readable[channel.channel]

    async def of_meeting(self, place: Place, started_by: Person) -> bool:
        """One in a direct message or a private thread is seen there, and by who started it."""
        caller = self.caller
        is_theirs = place.audience == caller.place.audience or started_by.id == caller.person.id
        if (place.direct or place.private) and not (is_theirs or caller.place.is_terminal):
            return False
        return place.direct or await self.of_channel(place)


async def is_admin(project: Project, caller: Caller) -> bool:
    """Whether the caller is an admin. With no `admins` in the config, every member is."""
    admins = project.config.admins
    return not caller.is_guest if admins is None else await caller.is_among(admins)


async def require_admin(project: Project, caller: Caller) -> None:
    """Raises `ForbiddenError` unless the caller is an admin."""
    if not await is_admin(project, caller):
        raise ForbiddenError("Only those under 'admins' in greenroom.yaml may do that.")


async def require_may_freeze(project: Project, caller: Caller, *, lifting: bool) -> None:
    """With no admins listed any member may freeze writes, but only someone listed may lift it."""
    config = project.config
    listed = [*(config.admins or ()), *config.approvals.everyone]
    open_to_all = not lifting and config.admins is None and not caller.is_guest
    if not (open_to_all or await caller.is_among(listed)):
        verb = "unfreeze" if lifting else "freeze"
        raise ForbiddenError(f"Only admins and approvers may {verb} writes.")
