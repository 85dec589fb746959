"""Carries out an experiment's runs. Several processes can do so at the same time."""

import asyncio
from contextlib import suppress
from functools import partial
from statistics import fmean

from bot.cancellation import cancel, to_the_end
from bot.errors import UserError
from bot.experiments import baseline, judging, marking, measures
from bot.experiments.experiment import RIVALS, Run
from bot.experiments.records import ExperimentRecord, Halt
from bot.experiments.trial import POLL_SECONDS, ExperimentStoppedError, NoReplyError, Trial
from bot.meeting import events as e
from bot.storage.log import STEPS, Log
from bot.storage.semaphore import semaphore
from bot.worker.driver import Driver

FAILURES_IN_A_ROW = 5  # a wrong key would fail them all


async def work(driver: Driver, record: ExperimentRecord) -> None:
    """Carry out runs until the experiment finishes or halts, and this process's runs have ended."""
    loops = [asyncio.create_task(_run_loop(driver, record)) for _ in range(record.experiment.jobs)]
    try:
        await asyncio.gather(*loops)
    finally:
        await to_the_end(asyncio.gather(*map(cancel, loops)))


async def _run_loop(driver: Driver, record: ExperimentRecord) -> None:
    """Do one run after another. Release the semaphore after each, so that processes take turns."""
    it = record.experiment
    while await record.is_active():
        async with semaphore(driver.store, it.stored_name, it.jobs, partial(asyncio.sleep, 0)):
            if await _run_next(driver, record):
                continue
        await asyncio.sleep(POLL_SECONDS)


async def _run_next(driver: Driver, record: ExperimentRecord) -> bool:
    for number in await record.pending():
        conversation = record.experiment.clone(number).default_conversation
        running = partial(_run, Trial(driver, record, number))
        if await driver.store.under_lease(STEPS, conversation, running, 0):
            return True
    return False


async def _run(trial: Trial) -> bool:
    record = trial.record
    # Either may have changed while the lease was being taken.
    if not (await record.is_active() and trial.run in await record.pending()):
        return False
    with suppress(ExperimentStoppedError):
        run = await _result(trial)
        if run.reason in ("token_limit", "cost_limit") and not run.counts:
            await record.halt(Halt(why=run.detail))
        await record.add(run)
        latest = await record.runs(-FAILURES_IN_A_ROW) if run.reason == "failed" else []
        if [each.reason for each in latest] == ["failed"] * FAILURES_IN_A_ROW:
            await record.halt(Halt(why=f"{FAILURES_IN_A_ROW} runs in a row failed. {run.detail}"))
    return True


async def _result(trial: Trial) -> Run:
    run = Run(number=trial.run, reason="failed")
    try:
        log = await trial.meet()
        ending = log.state.ending
        assert ending
        run = Run(
            number=trial.run,
            conversation=log.id,
            reason=ending.reason,
            detail=ending.detail,
            counts=_counts(ending),
            measures=measures.standard(log),
            variables=log.state.variables.shared,
        )
        return await _scored(trial, log, run) if run.counts else run
    except NoReplyError as error:
        reason = "failed" if _counts(error.ending) else error.ending.reason
        why = str(error)
    except UserError as error:
        reason, why = "failed", trial.driver.project.secrets.hide_in_error(str(error))
    return run.model_copy(update={"reason": reason, "detail": why, "counts": False})


async def _scored(trial: Trial, log: Log, run: Run) -> Run:
    it = trial.record.experiment
    question = it.questions[it.cell(run.number).question]
    values, notes = measures.from_expressions(log, it.expressions)
    if question.expected:
        answer = measures.conclusion(log)
        values[measures.CORRECT] = marking.is_right(answer, question.expected, question.text)
    arms = await baseline.arms(trial, log, question) if it.baseline else {}
    if it.judge and not it.baseline:
        values[measures.JUDGE] = await judging.score(trial, log)
    if arms and not question.expected:
        losses = [score for name in RIVALS if (score := arms[name].score) is not None]
        values[measures.WINS] = 1 - fmean(losses) if len(losses) == len(RIVALS) else None
    if any(values.get(name, 0) is None for name in measures.JUDGED):
        notes.append("The judge's reply could not be read.")
    values, detail = run.measures | values, " ".join([run.detail, *notes]).strip()
    return run.model_copy(update={"measures": values, "arms": arms, "detail": detail})


def _counts(ending: e.Ended) -> bool:
    """Check whether the combination itself caused the ending, and not a failure or a stop."""
    return ending.reason not in ("failed", "stopped") and not ending.cause
