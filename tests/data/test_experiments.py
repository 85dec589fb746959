"""An experiment expires and is erased as a whole."""

import asyncio

import pytest
from redis.exceptions import RedisError

from bot.experiments import records
from bot.experiments.running import work
from bot.storage import keys
from bot.upkeep import erasure, experiments
from bot.upkeep.retention import Expired
from tests.data.parts import everything, traces
from tests.operation.parts import on_slack
from tests.support import eventually
from tests.worker.conftest import KIM


def all_but_the_ledger(db):
    return [key for key in everything(db) if not key.startswith(keys.spend("2"))]


async def test_it_expires_with_its_clones_and_its_single_calls(experiment, folder, after, db):
    await experiment(baseline=folder.write("q.csv", "question,expected\nWhy?,7\n"), repeats=2)
    assert db.hlen(keys.TASKS) == 3
    assert await after(89) == Expired()
    assert await after(91) == Expired(experiments=1)
    assert all_but_the_ledger(db) == [keys.FORMAT]


async def test_one_that_waits_for_workers_is_kept_until_it_is_stopped(begin, after, db):
    record = await begin(repeats=2)
    assert await after(1000) == Expired()
    await record.stop("Kim")
    assert await after(91) == Expired(experiments=1)
    assert all_but_the_ledger(db) == []


async def test_what_a_crash_leaves_of_one_goes_the_next_time(experiment, after, db, monkeypatch):
    await experiment(repeats=3)
    erase, calls = erasure.erase, iter([True, False])

    async def once(*arguments, **options):
        if not next(calls):
            raise RedisError
        await erase(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(erasure, "erase", once)
        with pytest.raises(RedisError):
            await after(91)
    assert db.hlen(keys.TASKS) == 2
    assert await after(91) == Expired(experiments=1)
    assert all_but_the_ledger(db) == [keys.FORMAT]


async def test_one_that_runs_is_stopped_and_erased(begin, driver, model, folder, db):
    model.hold()
    record = await begin(repeats=3, jobs=1)
    working = asyncio.create_task(work(driver, record))
    await eventually(lambda: model.requests)
    await experiments.erase(folder.project(), record, KIM)
    await working
    assert (all_but_the_ledger(db), len(model.requests)) == ([keys.FORMAT], 1)


@on_slack
async def test_a_run_is_erased_only_with_its_experiment(team, chat, folder, store, db):
    await team.serve()
    await chat.command(team.kim, "experiment duo: Zebras? --repeats 2")
    await eventually(lambda: any(message.files for message in chat.messages))
    [record] = await records.load_all(store)
    name, runs = record.experiment.id, [run.conversation for run in await record.runs()]
    assert f"greenroom erase {name}" in (await folder.cli("erase", runs[0], "--yes")).err
    assert (await folder.cli("erase", name, "--yes")).out.startswith(f"Erased {name}.")
    assert traces(db, name, *runs, "Zebras") == []
