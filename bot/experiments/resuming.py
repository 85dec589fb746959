"""Sets an experiment going again. A run gets one result, so none may be wasted on a bad budget."""

import asyncio

from bot.errors import Refused
from bot.experiments import tables
from bot.experiments.planning import endpoints_of
from bot.experiments.records import Record
from bot.meeting.values import Allowance
from bot.project import Project
from bot.runtime.caps import CapReached, budget_pot, priced


async def resume(project: Project, record: Record, given: Allowance) -> Record:
    """What `given` leaves out of the budget stays as it was."""
    it, standing = record.experiment, await record.standing()
    if not await record.pending():
        raise Refused(f"The experiment {it.id} has finished.")
    budget = Allowance(given.tokens or it.budget.tokens, given.cost or it.budget.cost)
    if budget != it.budget and standing.at_work:
        raise Refused("Its budget can't change while it runs. Stop it first.")
    [pot] = budget_pot(it.id, budget)
    for target in await asyncio.to_thread(endpoints_of, project, it):
        priced(target.model, target.price, [pot], prompt=0)
    why = standing.halt.why if standing.halt else ""
    for flag, most, spent, reached in (
        ("--tokens", budget.tokens, standing.spent.tokens, CapReached(pot, "token_limit")),
        ("--cost", budget.cost, standing.spent.cost, CapReached(pot, "cost_limit")),
    ):
        if most and not standing.at_work and (most <= spent or str(reached) in why):
            raise Refused(
                f"That budget is used up at {tables.progress(standing)}. Give a larger one with "
                f"{flag}. It counts what was spent so far."
            )
    return await record.reopen(budget)
