"""Data in a newer format is refused, and left as it is."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from bot.cancellation import cancel
from bot.meeting import commands as c
from bot.meeting.values import Place
from bot.meeting_setup import plan
from bot.storage import format_version, keys
from bot.storage.entries import FORMAT, FormatTooNewError
from bot.worker import queues
from bot.worker.queues import Queue
from tests.data.parts import everything
from tests.support import eventually
from tests.worker.conftest import KIM

NEWER = f'{{"v": {FORMAT + 1}}}'


async def test_commands_and_services_refuse_it_at_the_start_and_write_nothing(meet, folder, db):
    log = await meet()
    assert db.get(keys.FORMAT) == f'{{"v":{FORMAT}}}'
    db.set(keys.FORMAT, NEWER)
    before = everything(db)
    commands = ["run duo Shard?", f"erase {log.id} --yes", "worker"]
    for command in commands:
        refused = await folder.cli(*command.split())
        assert (refused.status, "Upgrade Greenroom" in refused.err) == (2, True)
    examined = await folder.cli("doctor")
    assert "failed   Stored data: A newer Greenroom" in examined.out
    assert everything(db) == before


async def test_only_a_command_that_writes_takes_over_from_an_older_release(meet, folder, db):
    log = await meet()
    db.set(keys.FORMAT, older := '{"v":1}')
    for command in ("list", f"show {log.id}", "doctor"):
        await folder.cli(*command.split())
    assert db.get(keys.FORMAT) == older
    await folder.cli("run", "duo", "Shard?")
    assert db.get(keys.FORMAT) == f'{{"v":{FORMAT}}}'


async def test_a_service_that_an_upgrade_leaves_behind_stops(team, db, monkeypatch):
    monkeypatch.setattr(format_version, "SECONDS", 0.1)
    await team.serve()
    db.set(keys.FORMAT, NEWER)
    with pytest.raises(FormatTooNewError):
        await asyncio.wait_for(team.replicas.pop(), 30)


@pytest.mark.parametrize("entry", [NEWER, '{"v": 1, "time": 1, "events": [{"Dreamt": {}}]}'])
async def test_a_worker_leaves_a_newer_entry_to_another_and_goes_on(
    folder, store, driver, model, db, monkeypatch, entry
):
    monkeypatch.setattr(queues, "SWEEP_SECONDS", 0.05)
    folder.space()
    project = folder.project()

    async def convene(thread):
        place = Place("slack", "C1", thread)
        return await plan(project, project.spaces.get("duo"), place, KIM, "Shard?").open(store)

    model.hold()
    working = asyncio.create_task((ours := Queue(store, "steps", driver.drive)).work())
    log = await convene("1.1")
    await eventually(lambda: model.requests)
    db.xadd(keys.log(log.id), {"json": entry}, id=f"0-{log.length + 1}")
    stored = db.xrange(keys.log(log.id))
    await eventually(lambda: not db.exists(keys.lease("steps", log.id)))
    with pytest.raises(FormatTooNewError):
        await log.submit(c.Stop(KIM))
    other = await convene("2.2")
    await eventually(lambda: db.smembers(keys.due("steps")) == {log.id})
    assert other.state.ending.reason == "completed"

    ours._attend = AsyncMock()
    ours._sweep = AsyncMock(wraps=ours._sweep)
    await eventually(lambda: ours._sweep.await_count > 3)
    ours._attend.assert_not_called()
    await cancel(working)
    assert db.xrange(keys.log(log.id)) == stored
