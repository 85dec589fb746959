"""Pays for model calls outside any meeting, such as indexing documents."""

import itertools
import secrets
from collections.abc import Sequence
from dataclasses import replace

from bot import clock
from bot.llm.prices import PriceList
from bot.meeting import events as e
from bot.meeting.values import Person, Place
from bot.project import Project
from bot.storage.caps import caps_for, priced, within_caps
from bot.storage.ledger import BOOK, Booking, CappedAccount, Payer
from bot.storage.store import Store

NO_SPACE = "(no meeting)"


class StandaloneMeter:
    """A `Meter` under the same caps as a meeting that this person held in this place."""

    def __init__(
        self, project: Project, store: Store, place: Place, by: Person, purpose: str
    ) -> None:
        self.tokens = 0  # charged so far
        self._id, self._project = secrets.token_hex(8), project
        self._book = store.redis.register_script(f"{BOOK}return book(ARGV[1])")
        self._payer = Payer(place.channel_id, by.id, NO_SPACE, purpose)
        self._numbers = itertools.count()
        self._in_flight: dict[int, e.Reserved] = {}

    async def reserve(self, model: str, price: PriceList | None, prompt: int, cap: int) -> int:
        rate = priced(model, price, self._accounts(), prompt=prompt)
        call = e.Reserved(next(self._numbers), 0, model, prompt, prompt, cap, price=rate)
        await within_caps(lambda _: self._reserve(replace(call, time=clock.now())), cap, cap)
        return call.call

    async def settle(
        self,
        call: int,
        prompt: int = 0,
        output: int = 0,
        *,
        counted: bool = False,
        cost: int | None = None,
    ) -> None:
        await self._settle(e.Billed(call, prompt, output, counted, cost))
        self.tokens += prompt + output

    async def lose(self, call: int) -> None:
        reserved = await self._settle(e.BillMissing(call))
        self.tokens += reserved.tokens

    def _accounts(self) -> Sequence[CappedAccount]:
        return caps_for(self._project.config, self._payer.channel, self._payer.person)

    async def _reserve(self, call: e.Reserved) -> None:
        booking = Booking(self._id, self._accounts())
        booking.reserve(self._payer, call)
        if answer := await self._book(args=[booking.argument]):
            raise booking.exceeded(answer)
        self._in_flight[call.call] = call

    async def _settle(self, end: e.Billed | e.BillMissing) -> e.Reserved:
        booking, call = Booking(self._id), self._in_flight.pop(end.call)
        booking.settle(self._payer, call, end)
        await self._book(args=[booking.argument])
        return call
