"""Begins, follows, stops and resumes experiments in the terminal."""

import asyncio
import sys
from contextlib import suppress

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from adapters.cli.handlers.experiment_output import Output
from adapters.cli.handlers.run import models_for
from adapters.cli.process import with_records, with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import plain
from adapters.terminal.session import Interruption
from adapters.terminal.views import print_json
from bot.cancellation import unless
from bot.errors import RefusedError, UserError
from bot.experiments import records, resuming, running, tables
from bot.experiments.design import Design
from bot.experiments.export import experiment_line
from bot.experiments.planning import ASK_ABOVE, endpoints_of, propose
from bot.experiments.records import ExperimentRecord
from bot.experiments.trial import POLL_SECONDS
from bot.llm.client import Models
from bot.meeting.values import HERE, Allowance
from bot.project import Project
from bot.storage.store import Store
from bot.text import shorten, utc
from bot.worker.driver import open_driver


def begin(design: Design, model: str | None, yes: bool, output: Output) -> int:
    project = Project(model=model)
    for warning in project.space(design.space)[1]:
        _tell(str(warning))
    proposal = propose(project, design, HERE, current_user())
    it = proposal.experiment
    _tell(proposal.statement)
    if it.size > ASK_ABOVE and not yes:
        print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError(f"Nothing was run. Above {ASK_ABOVE} runs, answer y or give --yes.")
    models = models_for(endpoints_of(project, it))

    async def work(store: Store) -> int:
        if record := await records.unfinished_twin(store, it):
            _tell(f"This is the unfinished experiment {record.experiment.id}, which now goes on.")
        else:
            await (record := ExperimentRecord(store, it)).create()
            _tell(f"Experiment {it.id}")
        return await _see_through(project, record, models, output)

    return with_store(project, work)


def resume(name: str, tokens: int | None, cost: float | None, output: Output) -> int:
    project = Project()

    async def work(store: Store) -> int:
        record = records.among(await records.every(store), name)
        if not await record.pending():  # workers have finished it meanwhile
            return await _report(record, output, 0)
        models = models_for(endpoints_of(project, record.experiment))
        record = await resuming.resume(project, record, Allowance.of(tokens, cost))
        return await _see_through(project, record, models, output)

    return with_store(project, work)


def stop(name: str) -> None:
    async def work(store: Store) -> None:
        record = records.among(await records.every(store), name)
        await record.stop(current_user().name)
        print(f"{record.experiment.id}: stopped at {tables.progress(await record.progress())}")

    with_records(work, read_only=False)


def show(name: str, with_runs: bool, output: Output) -> None:
    async def work(store: Store) -> None:
        record = records.among(await records.every(store), name)
        runs = await record.runs()
        for run in sorted(runs, key=lambda run: run.number) if with_runs or output.as_json else ():
            output.run(record.experiment, run)
        await output.results(record, runs)

    with_records(work)


def list_all(as_json: bool) -> None:
    async def work(store: Store) -> None:
        names = ("Begun", "Space", "About", "Status", "Progress")
        table = Table(Column("Experiment", no_wrap=True), *names, box=None, pad_edge=False)
        for record in await records.every(store):
            it, standing = record.experiment, await record.progress()
            if as_json:
                print_json(experiment_line(it, standing))
            cells = (
                it.id,
                utc(it.began)[:10],
                it.space.name,
                shorten(it.subject, 40),
                standing.status,
            )
            table.add_row(*map(plain, cells), tables.progress(standing))
        if not as_json:
            Console().print(table if table.rows else "No experiment has been run here yet.")

    with_records(work)


async def _see_through(
    project: Project, record: ExperimentRecord, models: Models, output: Output
) -> int:
    """This process works on it like any worker, and on no other."""
    interruption = Interruption()

    async def work() -> None:
        async with open_driver(project, record.store, models) as driver:
            await running.work(driver, record)
        await asyncio.Event().wait()  # other processes may still have runs of it

    shown = await unless(work(), _follow(record, output, interruption))
    status = await _report(record, output, shown or 0)
    return interruption.status or status


async def _follow(record: ExperimentRecord, output: Output, interruption: Interruption) -> int:
    """Until it is over. Returns how many runs were shown."""
    it, shown = record.experiment, 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, redirect_stdout=sys.stdout.isatty()) as progress:
        bar = progress.add_task("Runs", total=it.size)
        while True:
            if interruption.status:
                with suppress(RefusedError):
                    await record.stop(current_user().name)
            standing = await record.progress()
            for run in await record.runs(shown):
                output.run(it, run)
                shown += 1
            progress.update(bar, completed=shown)
            if standing.is_over:
                return shown
            await asyncio.sleep(POLL_SECONDS)


async def _report(record: ExperimentRecord, output: Output, shown: int) -> int:
    it, runs = record.experiment, await record.runs()
    for run in runs[shown:]:
        output.run(it, run)
    await output.results(record, runs)
    if len(runs) < it.size:
        _tell(f"To go on: greenroom experiments resume {it.id} [--tokens N] [--cost SUM]")
    elif not (output.as_json or output.report):
        _tell(f"For the transcripts: greenroom experiments show {it.id} --report report.html")
    return int(any(run.reason == "failed" for run in runs))


def _tell(text: str) -> None:
    print(text, file=sys.stderr)
