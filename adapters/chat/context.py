"""What every handler of a mention, click, command or form needs, and how it answers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import structlog

from adapters.chat.background_tasks import BackgroundTasks
from adapters.chat.markdown import literal, pieces
from adapters.chat.platform import IncomingMessage, Interaction, Platform, PlatformError
from adapters.chat.render.language import translator_of
from bot.app import SILENT, App, Caller, StorageError, access, diagnosis, spaces, threads
from bot.errors import ForbiddenError, UserError
from bot.meeting.values import Person, Place
from bot.project import Project
from bot.translation import ENGLISH, Translator, translator_for

logger = structlog.get_logger()

Tell = Callable[[str], Awaitable[None]]

FORM_SECONDS = 1.5  # a form can be opened only within 3 s of the click
LANGUAGE_SECONDS = 0.7  # and the refusal of a click is due within the same time
MONTH = 30 * 24 * 3600
UNCONFIRMED = "Greenroom's storage did not answer, so that may not have worked. Please try again."
REFUSED = "Greenroom's storage refused that. {cause} Please tell whoever runs Greenroom."


def storage_trouble(error: Exception | None, tr: Translator = ENGLISH) -> str:
    """What a person is told when Redis fails."""
    if error is None or (found := diagnosis(error)) is SILENT:
        return tr(UNCONFIRMED)
    return tr(REFUSED, cause=tr.stored(found.cause))


class OutsiderError(ForbiddenError):
    """Someone outside the team has asked for something."""

    def __init__(self) -> None:
        super().__init__(
            "This Greenroom serves only its own team. Its admins can change that under 'access' "
            "in greenroom.yaml."
        )


@dataclass(frozen=True)
class ChatContext:
    """The app, with the platform that an event came from."""

    app: App
    platform: Platform
    background: BackgroundTasks = field(default_factory=BackgroundTasks)
    _default_workspaces: list[str] = field(default_factory=list, init=False)

    @property
    def project(self) -> Project:
        return self.app.project

    async def served_workspaces(self) -> Sequence[str]:
        """The workspaces whose members are served. The first call settles the default ones."""
        platform, settled = self.platform, self._default_workspaces
        if not settled:
            settled[:] = await access.default_workspaces(
                self.app, platform.name, platform.workspaces()
            )
        listed = self.project.config.access.workspaces
        return settled if listed is None else listed

    async def membership(self, person: Person, place: Place) -> access.Membership:
        """Whether a person who acts here is on the team."""
        if access.is_listed(self.project, person):
            return "member"
        origin = await self.platform.origin(place, person, await self.served_workspaces())
        return access.membership(self.project, origin)

    async def admit(self, event: Interaction | IncomingMessage) -> Caller:
        """Whoever clicked or wrote. Raises `OutsiderError` if they are not served."""
        if (membership := await self.membership(event.by, event.place)) == "outsider":
            raise OutsiderError
        return self.caller(event.by, event.place, membership)

    def caller(self, person: Person, place: Place, membership: access.Membership) -> Caller:
        """A person who is served, with the means to ask their platform about them."""
        is_guest, platform = membership == "guest", self.platform
        return Caller(person, place, platform.groups, is_guest, platform.can_read)

    async def usual_space(self, place: Place) -> str:
        """The channel's space or, if Redis is slow, a default that the person can change."""
        with suppress(TimeoutError, StorageError):
            async with asyncio.timeout(FORM_SECONDS):
                return await spaces.default(self.app, place)
        return spaces.configured(self.project, place)

    async def project_for_form(self, place: Place) -> Project:
        """The project with the channel's saved spaces or, if Redis is slow, without them."""
        with suppress(TimeoutError, StorageError):
            async with asyncio.timeout(FORM_SECONDS):
                return await spaces.project_in(self.app, place)
        return self.project

    async def translator(self, place: Place, said: str = "") -> Translator:
        """For an answer: in the language of the thread's meeting, or else of what was said."""
        with suppress(TimeoutError, StorageError, UserError):
            async with asyncio.timeout(LANGUAGE_SECONDS):
                if place.thread and (log := await threads.log_in(self.app, place)):
                    return translator_of(log.state)
        return translator_for(said)

    async def when_changed(
        self, name: str, value: str, act: Callable[[], Awaitable[object]]
    ) -> None:
        """Acts unless a process has lately done so for the same value."""
        if value not in await self.app.delivery.notes(name):
            await act()
            await self.app.delivery.note(name, MONTH, value)

    @asynccontextmanager
    async def answering(self, interaction: Interaction, typed: str = "") -> AsyncIterator[None]:
        """Tells the person of any expected error in the block, and returns what they typed."""
        try:
            yield
        except (UserError, PlatformError) as error:
            tr = await self.translator(interaction.place)
            await self.tell(interaction.tell, self.explained(error, tr) + _returned(typed, tr))
        except (StorageError, TimeoutError) as error:
            tr = await self.translator(interaction.place)
            await self.tell(interaction.tell, storage_trouble(error, tr) + _returned(typed, tr))

    def explained(self, error: Exception, tr: Translator = ENGLISH) -> str:
        """An error as Markdown, without secrets and without this machine's paths."""
        text = self.project.public_error(str(error))
        return "\n".join(map(literal, tr.stored(text).splitlines()))

    async def tell(self, tell: Tell, text: str) -> None:
        """Sends an answer in pieces that fit. A failure is only logged."""
        try:
            for piece in pieces(text, self.platform.limits):
                await tell(piece)
        except PlatformError as error:
            logger.warning("A private answer could not be delivered", why=str(error))


def _returned(typed: str, tr: Translator) -> str:
    return "\n\n" + tr("You wrote: {text}", text=literal(typed)) if typed else ""
