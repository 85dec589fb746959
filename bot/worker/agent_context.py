"""The context of one agent's turn."""

from dataclasses import dataclass

from bot.errors import RefusedError
from bot.knowledge.bases import Bases
from bot.llm.prices import PriceList
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state_items import ToolExecution
from bot.project import Project
from bot.spaces.templates import Role
from bot.storage.caps import caps_of, priced, within_caps
from bot.storage.log import Log
from bot.storage.store import Store


@dataclass(frozen=True)
class AgentContext:
    """An agent's view of its meeting during one turn, and the `Meter` for what its tools spend."""

    project: Project
    store: Store
    bases: Bases
    log: Log
    turn: int
    execution: ToolExecution | None = None  # none yet while its turn is prepared
    purpose: str = "search_knowledge"  # what a model call is charged under, with no execution

    @property
    def role(self) -> Role:
        state = self.log.state
        role = state.space.role(state.turns[self.turn].speaker)
        assert role, "only structured turns have no role, and they use no tools"
        return role

    @property
    def role_name(self) -> str:
        return self.log.state.original_name(self.role.name)

    @property
    def task(self) -> str:
        return self.log.state.start.task

    async def warn(self, text: str) -> None:
        """Shows a warning in the meeting."""
        await self.log.submit(c.Warn(text))

    async def reserve(self, model: str, price: PriceList | None, prompt: int, cap: int) -> int:
        async def reserve(cap: int) -> list[e.Event]:
            accounts = caps_of(self.project.config, self.log.state)
            limit = self.log.state.space.limits.cost
            rate = priced(model, price, accounts, prompt=prompt, limit=limit)
            tool = self.execution.call.tool if self.execution else self.purpose
            command = c.ReserveForTool(self.turn, tool, model, rate, prompt, cap)
            return await self.log.submit(command, accounts=accounts)

        match await within_caps(reserve, cap, cap):
            case [e.Reserved(call), *_]:
                return call
        raise RefusedError("The meeting has too little of its budget left for this.")

    async def settle(
        self,
        call: int,
        prompt: int = 0,
        output: int = 0,
        *,
        counted: bool = False,
        cost: int | None = None,
    ) -> None:
        await self.log.report(c.BillForTool(e.Billed(call, prompt, output, counted, cost)))

    async def lose(self, call: int) -> None:
        await self.log.report(c.BillForTool(e.BillMissing(call)))
