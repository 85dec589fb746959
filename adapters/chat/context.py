"""What every handler of a mention, click, command or form needs, and how it answers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import structlog
from redis.exceptions import RedisError

from adapters.chat.background_tasks import BackgroundTasks
from adapters.chat.markdown import literal, pieces
from adapters.chat.platform import Interaction, Platform, PlatformError
from bot.errors import UserError
from bot.knowledge.bases import Bases
from bot.meeting.commands import Responder
from bot.meeting.state import State
from bot.meeting.values import Person, Place
from bot.meeting.waits.approval import approvers
from bot.meeting_setup import DEFAULT_SPACE, default_space
from bot.project import Project
from bot.storage import keys
from bot.storage.freeze import policy_now
from bot.storage.log import Log
from bot.storage.store import Store

logger = structlog.get_logger()

Tell = Callable[[str], Awaitable[None]]

FORM_SECONDS = 1.5  # a form can be opened only within 3 s of the click
MONTH = 30 * 24 * 3600
UNCONFIRMED = "Greenroom's storage did not answer, so that may not have worked. Please try again."


@dataclass(frozen=True)
class ChatContext:
    project: Project
    store: Store
    bases: Bases
    platform: Platform
    background: BackgroundTasks = field(default_factory=BackgroundTasks)

    async def has_meeting(self, place: Place) -> bool:
        return await self.store.conversation_in(place) is not None

    async def log(self, conversation: str) -> Log:
        log = await self.store.log(conversation)
        if not log.length:
            raise UserError("This meeting is no longer stored.")
        return log

    async def groups(self, place: Place, person: Person, listed: Sequence[str]) -> tuple[str, ...]:
        """Asks the platform only about someone who is not listed by name."""
        return () if person.id in listed else await self.platform.groups(place, person, listed)

    async def is_among(self, place: Place, person: Person, listed: Sequence[str]) -> bool:
        return person.id in listed or bool(await self.groups(place, person, listed))

    async def standing(self, person: Person, state: State, execution: int) -> Responder:
        policy = await policy_now(self.project, self.store, state, execution)
        listed = approvers(state.uses[execution], policy)
        return Responder(person, policy, await self.groups(state.place, person, listed))

    async def usual_space(self, place: Place) -> str:
        """The channel's space or, if Redis is slow, a stand-in that the person can change."""
        with suppress(TimeoutError, RedisError):
            async with asyncio.timeout(FORM_SECONDS):
                return await default_space(self.project, self.store, place)
        return DEFAULT_SPACE

    async def when_changed(
        self, name: str, value: str, act: Callable[[], Awaitable[object]]
    ) -> None:
        """Acts unless a replica has lately done so for the same value."""
        if await self.store.redis.get(keys.note(name)) != value:
            await act()
            await self.store.redis.set(keys.note(name), value, ex=MONTH)

    @asynccontextmanager
    async def answering(self, interaction: Interaction, typed: str = "") -> AsyncIterator[None]:
        """Whatever goes wrong, the person is told, and gets back what they typed."""
        try:
            yield
        except (UserError, PlatformError, RedisError, TimeoutError) as error:
            said = (
                self.explained(error)
                if isinstance(error, UserError | PlatformError)
                else UNCONFIRMED
            )
            await self.tell(
                interaction.tell, said + f"\n\nYou wrote: {literal(typed)}" * bool(typed)
            )

    def explained(self, error: Exception) -> str:
        text = self.project.secrets.hide_in_error(str(error))
        text = text.replace(f"{self.project.folder}/", "")
        return "\n".join(map(literal, text.splitlines()))

    async def tell(self, tell: Tell, text: str) -> None:
        try:
            for piece in pieces(text, self.platform.dialect):
                await tell(piece)
        except PlatformError as error:
            logger.warning("An answer did not reach its person", why=str(error))
