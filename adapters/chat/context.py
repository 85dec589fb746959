"""What every handler of a mention, click, command or form needs, and how it answers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import structlog

from adapters.chat.background_tasks import BackgroundTasks
from adapters.chat.markdown import literal, pieces
from adapters.chat.platform import IncomingMessage, Interaction, Platform, PlatformError
from bot.app import App, Caller, StorageError, spaces
from bot.errors import UserError
from bot.meeting.values import Place
from bot.project import Project

logger = structlog.get_logger()

Tell = Callable[[str], Awaitable[None]]

FORM_SECONDS = 1.5  # a form can be opened only within 3 s of the click
MONTH = 30 * 24 * 3600
UNCONFIRMED = "Greenroom's storage did not answer, so that may not have worked. Please try again."


@dataclass(frozen=True)
class ChatContext:
    """The app, with the platform that an event came from."""

    app: App
    platform: Platform
    background: BackgroundTasks = field(default_factory=BackgroundTasks)

    @property
    def project(self) -> Project:
        return self.app.project

    def caller(self, event: Interaction | IncomingMessage) -> Caller:
        """Whoever clicked or wrote."""
        return Caller(event.by, event.place, self.platform.groups)

    async def usual_space(self, place: Place) -> str:
        """The channel's space or, if Redis is slow, a default that the person can change."""
        with suppress(TimeoutError, StorageError):
            async with asyncio.timeout(FORM_SECONDS):
                return await spaces.default(self.app, place)
        return spaces.DEFAULT_SPACE

    async def when_changed(
        self, name: str, value: str, act: Callable[[], Awaitable[object]]
    ) -> None:
        """Acts unless a replica has lately done so for the same value."""
        if value not in await self.app.delivery.notes(name):
            await act()
            await self.app.delivery.note(name, MONTH, value)

    @asynccontextmanager
    async def answering(self, interaction: Interaction, typed: str = "") -> AsyncIterator[None]:
        """Tells the person of any expected error in the block, and returns what they typed."""
        returned = f"\n\nYou wrote: {literal(typed)}" if typed else ""
        try:
            yield
        except (UserError, PlatformError) as error:
            await self.tell(interaction.tell, self.explained(error) + returned)
        except (StorageError, TimeoutError):
            await self.tell(interaction.tell, UNCONFIRMED + returned)

    def explained(self, error: Exception) -> str:
        """An error as Markdown, without secrets and without this machine's paths."""
        text = self.project.secrets.hide_in_error(str(error))
        text = text.replace(f"{self.project.folder}/", "")
        return "\n".join(map(literal, text.splitlines()))

    async def tell(self, tell: Tell, text: str) -> None:
        """Sends an answer in pieces that fit. A failure is only logged."""
        try:
            for piece in pieces(text, self.platform.limits):
                await tell(piece)
        except PlatformError as error:
            logger.warning("A private answer could not be delivered", why=str(error))
