"""What every handler of a mention, click, command or form needs, and how it answers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import structlog
from redis.exceptions import RedisError

from adapters.chat.chores import Chores
from adapters.chat.markdown import literal, pieces
from adapters.chat.platform import Exchange, Platform, Trouble
from bot import keys
from bot.errors import Mistake
from bot.knowledge.bases import Bases
from bot.meeting.approvals import approvers
from bot.meeting.commands import Standing
from bot.meeting.state import State
from bot.meeting.values import Person, Place
from bot.project import Project
from bot.runtime.freezing import policy_now
from bot.runtime.log import Log
from bot.runtime.starting import DEFAULT_SPACE, default_space
from bot.runtime.store import Store

logger = structlog.get_logger()

Tell = Callable[[str], Awaitable[None]]

FORM_SECONDS = 1.5  # a form can be opened only within 3 s of the click
MONTH = 30 * 24 * 3600
UNCONFIRMED = "Greenroom's storage did not answer, so that may not have worked. Please try again."


@dataclass(frozen=True)
class Desk:
    project: Project
    store: Store
    bases: Bases
    platform: Platform
    chores: Chores = field(default_factory=Chores)

    async def has_meeting(self, place: Place) -> bool:
        return await self.store.conversation_in(place) is not None

    async def log(self, conversation: str) -> Log:
        log = await self.store.log(conversation)
        if not log.length:
            raise Mistake("This meeting is no longer stored.")
        return log

    async def groups(self, place: Place, person: Person, listed: Sequence[str]) -> tuple[str, ...]:
        """Asks the platform only about someone who is not listed by name."""
        return () if person.id in listed else await self.platform.groups(place, person, listed)

    async def is_among(self, place: Place, person: Person, listed: Sequence[str]) -> bool:
        return person.id in listed or bool(await self.groups(place, person, listed))

    async def standing(self, person: Person, state: State, use: int) -> Standing:
        policy = await policy_now(self.project, self.store, state, use)
        listed = approvers(state.uses[use], policy)
        return Standing(person, policy, await self.groups(state.place, person, listed))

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
    async def answering(self, exchange: Exchange, typed: str = "") -> AsyncIterator[None]:
        """Whatever goes wrong, the person is told, and gets back what they typed."""
        try:
            yield
        except (Mistake, Trouble, RedisError, TimeoutError) as error:
            said = self.explained(error) if isinstance(error, Mistake | Trouble) else UNCONFIRMED
            await self.tell(exchange.tell, said + f"\n\nYou wrote: {literal(typed)}" * bool(typed))

    def explained(self, error: Exception) -> str:
        text = self.project.secrets.hide_in_error(str(error))
        text = text.replace(f"{self.project.folder}/", "")
        return "\n".join(map(literal, text.splitlines()))

    async def tell(self, tell: Tell, text: str) -> None:
        try:
            for piece in pieces(text, self.platform.dialect):
                await tell(piece)
        except Trouble as trouble:
            logger.warning("An answer did not reach its person", why=str(trouble))
