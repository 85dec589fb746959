"""Begins, follows, stops and resumes experiments in the terminal."""

import asyncio
from contextlib import suppress

from rich.console import Console
from rich.table import Column, Table

from adapters.cli.bootstrap import project_with_space, with_any_config, with_app
from adapters.cli.handlers.experiment_output import Output
from adapters.json_lines import print_json
from adapters.terminal.keyboard import agrees, terminal_caller
from adapters.terminal.render import plain, progress_bar, tell
from adapters.terminal.session import Interruption
from bot.app import App, experiments
from bot.app.experiments import ASK_ABOVE, ExperimentRecord
from bot.cancellation import unless
from bot.errors import RefusedError, UserError
from bot.experiments import tables
from bot.experiments.design import Design
from bot.experiments.export import experiment_line
from bot.meeting.values import HERE, Allowance
from bot.project import Project
from bot.text import shorten, utc

POLL_SECONDS = 0.2


def begin(design: Design, model: str | None, yes: bool, output: Output) -> int:
    """Says what an experiment may cost, runs it, and returns the exit status."""
    app = App(project_with_space(design.space, HERE, model))
    for warning in app.project.spaces.warnings(design.space):
        tell(str(warning))
    proposal = asyncio.run(experiments.propose(app.project, terminal_caller(), design))
    it = proposal.experiment
    tell(proposal.statement)
    if it.size > ASK_ABOVE and not (yes or agrees("Go ahead?")):
        raise UserError(f"Nothing was run. Above {ASK_ABOVE} runs, answer y or give --yes.")
    experiments.start_local_models(app, it)

    async def work(app: App) -> int:
        record = await experiments.begin(app, it)
        if record.experiment.id == it.id:
            tell(f"Experiment {it.id}")
        else:
            tell(f"This is the unfinished experiment {record.experiment.id}, which now goes on.")
        return await _run_to_end(app, record, output)

    return with_app(app, work)


def resume(name: str, tokens: int | None, cost: float | None, output: Output) -> int:
    """Runs the rest of an experiment, and returns the exit status."""

    async def work(app: App) -> int:
        record, budget = await experiments.find(app, HERE, name), Allowance.of(tokens, cost)
        if not await record.pending():  # workers have finished it meanwhile
            return await _report(record, output, 0)
        experiments.start_local_models(app, record.experiment)
        record = await experiments.resume(app, terminal_caller(), record, budget)
        return await _run_to_end(app, record, output)

    return with_app(App(Project()), work)


def stop(name: str) -> None:
    """Stops an experiment, and prints how far it got."""

    async def work(app: App) -> None:
        record = await experiments.find(app, HERE, name)
        await experiments.stop(app, terminal_caller(), record)
        print(f"{record.experiment.id}: stopped at {tables.progress(await record.progress())}")

    with_any_config(work, read_only=False)


def show(name: str, with_runs: bool, output: Output) -> None:
    """Prints an experiment's results so far."""

    async def work(app: App) -> None:
        record = await experiments.find(app, HERE, name)
        runs = await record.runs()
        for run in sorted(runs, key=lambda run: run.number) if with_runs or output.as_json else ():
            output.run(record.experiment, run)
        await output.results(record, runs)

    with_any_config(work)


def list_all(as_json: bool) -> None:
    """Prints every experiment, oldest first."""

    async def work(app: App) -> None:
        names = ("Begun", "Space", "About", "Status", "Progress")
        table = Table(Column("Experiment", no_wrap=True), *names, box=None, pad_edge=False)
        for record in await experiments.listed(app, HERE):
            it, counts = record.experiment, await record.progress()
            if as_json:
                print_json(experiment_line(it, counts))
            began, subject = utc(it.began)[:10], shorten(it.subject, 40)
            cells = it.id, began, it.space.name, subject, counts.status
            table.add_row(*map(plain, cells), tables.progress(counts))
        if not as_json:
            Console().print(table if table.rows else "No experiment has been run here yet.")

    with_any_config(work)


async def _run_to_end(app: App, record: ExperimentRecord, output: Output) -> int:
    """Works on this experiment alone until it is over, and returns the exit status."""
    interruption = Interruption()

    async def work() -> None:
        await experiments.work_on(app, record)
        await asyncio.Event().wait()  # other processes may still have runs of it

    shown = await unless(work(), _follow(app, record, output, interruption))
    status = await _report(record, output, shown or 0)
    return interruption.status or status


async def _follow(
    app: App, record: ExperimentRecord, output: Output, interruption: Interruption
) -> int:
    """Prints runs as they finish, until the experiment is over. Returns how many it printed."""
    it, shown = record.experiment, 0
    with progress_bar() as progress:
        bar = progress.add_task("Runs", total=it.size)
        while True:
            if interruption.status:
                with suppress(RefusedError):
                    await experiments.stop(app, terminal_caller(), record)
            counts = await record.progress()
            for run in await record.runs(shown):
                output.run(it, run)
                shown += 1
            progress.update(bar, completed=shown)
            if counts.is_over:
                return shown
            await asyncio.sleep(POLL_SECONDS)


async def _report(record: ExperimentRecord, output: Output, shown: int) -> int:
    it, runs = record.experiment, await record.runs()
    for run in runs[shown:]:
        output.run(it, run)
    await output.results(record, runs)
    if len(runs) < it.size:
        tell(f"To go on: greenroom experiments resume {it.id} [--tokens N] [--cost SUM]")
    elif not (output.as_json or output.report):
        tell(f"For the transcripts: greenroom experiments show {it.id} --report report.html")
    return int(any(run.reason == "failed" for run in runs))
