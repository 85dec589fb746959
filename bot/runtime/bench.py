"""The `Workbench` of a meeting: what built-in tools may read in it, and do to it."""

from dataclasses import dataclass
from functools import partial

from bot.errors import Refused
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import Use
from bot.meeting.values import Price
from bot.project import Project
from bot.runtime import files
from bot.runtime.caps import pots_of, priced, within_caps
from bot.runtime.log import Log
from bot.runtime.store import Store
from bot.tools.tool import Attachments


@dataclass(frozen=True)
class Bench:
    project: Project
    store: Store
    log: Log
    turn: int
    use: Use | None = None  # none yet while a turn is prepared, and knowledge is retrieved for it

    async def attachments(self) -> Attachments:
        names = await files.names(self.store, self.log.id)
        return {name: partial(files.load, self.store, self.log.id, name) for name in names}

    async def warn(self, text: str) -> None:
        await self.log.submit(c.Warn(text))

    async def keep(self, picture: bytes) -> str:
        assert self.use
        await files.keep(self.store, self.log.id, name := f"picture-{self.use.id + 1}.png", picture)
        return name

    async def reserve(self, model: str, price: Price | None, prompt: int, cap: int) -> int:
        async def reserve(cap: int) -> list[e.Event]:
            pots = pots_of(self.project.config, self.log.state)
            rate = priced(model, price, pots, self.log.state.space.limits.cost)
            tool = self.use.call.tool if self.use else "knowledge"
            command = c.ReserveForTool(self.turn, tool, model, rate, prompt, cap)
            return await self.log.submit(command, pots=pots)

        match await within_caps(reserve, cap, cap):
            case [e.Reserved(call), *_]:
                return call
        raise Refused("The meeting has too little of its budget left for this.")

    async def settle(
        self, call: int, prompt: int = 0, output: int = 0, counted: bool = False
    ) -> None:
        await self.log.report(c.SettleTool(e.Billed(call, prompt, output, counted)))

    async def lose(self, call: int) -> None:
        await self.log.report(c.SettleTool(e.Lost(call)))
