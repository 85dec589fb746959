"""Resumes an experiment. A run gets only one result, so the budget is checked first."""

import asyncio

from bot.errors import RefusedError
from bot.experiments import tables
from bot.experiments.planning import endpoints_of
from bot.experiments.records import ExperimentRecord
from bot.meeting.values import Allowance
from bot.project import Project
from bot.storage.caps import CapReachedError, experiment_budget, priced


async def resume(project: Project, record: ExperimentRecord, given: Allowance) -> ExperimentRecord:
    """Check the new budget, and restart the experiment. Limits not in `given` are unchanged."""
    it, progress = record.experiment, await record.progress()
    if not await record.pending():
        raise RefusedError(f"The experiment {it.id} has finished.")
    budget = Allowance(given.tokens or it.budget.tokens, given.cost or it.budget.cost)
    if budget != it.budget and progress.is_running:
        raise RefusedError("Its budget can't change while it runs. Stop it first.")
    [account] = experiment_budget(it.id, budget)
    for target in await asyncio.to_thread(endpoints_of, project, it):
        priced(target.model, target.price, [account], prompt=0)
    why = progress.halt.why if progress.halt else ""
    for flag, most, spent, reached in (
        ("--tokens", budget.tokens, progress.spent.tokens, CapReachedError(account, "token_limit")),
        ("--cost", budget.cost, progress.spent.cost, CapReachedError(account, "cost_limit")),
    ):
        if most and not progress.is_running and (most <= spent or str(reached) in why):
            raise RefusedError(
                f"That budget is used up at {tables.progress(progress)}. Give a larger one with "
                f"{flag}. It counts what was spent so far."
            )
    return await record.reopen(budget)
