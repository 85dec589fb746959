"""Finding experiments. Admins also begin, stop and resume them.

A front end may read an `ExperimentRecord`. It changes one only through these functions.
"""

import asyncio

from bot.app import local_models
from bot.app.application import App
from bot.app.permissions import Caller, require_admin
from bot.errors import NotFoundError
from bot.experiments import records, resuming, running
from bot.experiments.design import Design
from bot.experiments.experiment import Experiment
from bot.experiments.planning import ASK_ABOVE, Proposal, endpoints_of
from bot.experiments.planning import propose as plan
from bot.experiments.records import ExperimentProgress, ExperimentRecord, Halt
from bot.meeting.values import Allowance, Place
from bot.project import Project

__all__ = ["ASK_ABOVE", "ExperimentProgress", "ExperimentRecord"]


async def propose(project: Project, caller: Caller, design: Design) -> Proposal:
    """Checks a design, and says what it may cost. Nothing is stored."""
    await require_admin(project, caller)
    return await asyncio.to_thread(plan, project, design, caller.place, caller.person)


async def begin(app: App, experiment: Experiment) -> ExperimentRecord:
    """Hands what `propose` gave to the workers. Returns its unfinished twin, if there is one."""
    record = await records.same_unfinished(app.store, experiment)
    if not record:
        await (record := ExperimentRecord(app.store, experiment)).create()
    return record


async def listed(app: App, place: Place) -> list[ExperimentRecord]:
    """The experiments that were begun in this channel, oldest first. The terminal sees all."""
    return [
        each
        for each in await records.load_all(app.store)
        if place.is_terminal or each.experiment.place.channel_id == place.channel_id
    ]


async def find(app: App, place: Place, name: str) -> ExperimentRecord:
    """An experiment by its id or the start of it. With no name, the latest."""
    if not (here := await listed(app, place)):
        raise NotFoundError("No experiment has been run here yet.")
    found = [each for each in here if each.experiment.id.startswith(name.strip())]
    if name and len(found) != 1:
        which = "Several experiments start" if found else "No experiment starts"
        raise NotFoundError(f"{which} with '{name}'. 'experiments' lists them.")
    return found[-1]


async def stop(app: App, caller: Caller, record: ExperimentRecord) -> None:
    """Stops an experiment, with the runs that are under way."""
    await require_admin(app.project, caller)
    await record.stop(caller.person.name)


async def resume(
    app: App, caller: Caller, record: ExperimentRecord, budget: Allowance
) -> ExperimentRecord:
    """Has a stopped experiment go on. What `budget` leaves out stays as it was."""
    await require_admin(app.project, caller)
    return await resuming.resume(app.project, record, budget)


async def give_up(record: ExperimentRecord, why: str) -> None:
    """Stops an experiment whose results can't be posted."""
    await record.halt(Halt(why=why, at_once=True))
    await record.delivered((await record.progress()).done)


def start_local_models(app: App, experiment: Experiment) -> None:
    """Starts the local models that it uses. See `local_models`."""
    local_models.start(app, endpoints_of(app.project, experiment))


async def work_on(app: App, record: ExperimentRecord) -> None:
    """Takes its runs in this process, beside any workers, until none is left to take."""
    await running.work(app.driver, record)
