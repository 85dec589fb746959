import asyncio
import itertools
import time

import pytest

from bot.app import schedules
from bot.errors import UserError
from bot.meeting import commands as c
from bot.schedules import firing, stored
from bot.schedules.notices import notice_in
from bot.schedules.scheduler import Scheduler
from bot.storage import keys
from bot.storage.store import open_store
from tests.schedules.conftest import KIM

LEAP_DAY = "0 0 29 2 *"  # so that no real time comes during a test


async def test_it_fires_when_due_and_once_for_all_that_was_missed(works, model):
    await works.add(cron=LEAP_DAY, rounds=2)
    assert await works.play() == []
    await works.miss(20 * 365 * 86400)
    [log] = await works.play()
    assert model.speakers == ["Ada", "Bob"] * 2
    assert (log.state.payer, log.state.ending.reason) == (KIM, "completed")
    [row] = await works.rows()
    assert row.next_time > time.time()
    assert row.last.endswith(f"{log.id} · completed")


async def test_replicas_that_race_open_one_meeting(works):
    await works.add(cron=LEAP_DAY)
    for count in (1, 2, 3):
        await works.miss()
        await asyncio.gather(*(works.tick() for _ in range(6)))
        assert len(await works.play()) == count


@pytest.mark.parametrize("fate", ["killed", "suspended"])
@pytest.mark.parametrize("start", [{"cron": LEAP_DAY}, {"on_change": "n"}, {"now": True}], ids=str)
async def test_one_run_whichever_call_to_redis_a_process_stops_at(works, folder, db, start, fate):
    folder.space(shared_variables={"n": 0})
    for stop_at in itertools.count():
        db.flushall()
        schedule = await works.add(**start)
        await (works.miss() if "cron" in start else works.assign("n=1"))
        async with open_store(folder.project()) as own:
            stopped, woken = _stopping(own.redis, stop_at)
            process = asyncio.create_task(firing.fire_if_due(folder.project(), own, schedule.key))
            process.add_done_callback(lambda _, stopped=stopped: stopped.set())
            await stopped.wait()
            got_through = process.done()
            assert len(await works.play()) == 1
            process.cancel() if fate == "killed" else woken.set()
            await asyncio.wait([process])
        assert len(await works.play()) == 1
        if got_through:
            break
    assert stop_at > 6


def _stopping(redis, at):
    stopped, woken = asyncio.Event(), asyncio.Event()
    execute, calls = redis.execute_command, itertools.count()

    async def held(*command, **options):
        if next(calls) == at:
            stopped.set()
            await woken.wait()
        return await execute(*command, **options)

    redis.execute_command = held
    return stopped, woken


async def test_a_run_waits_for_the_last_one_unless_that_waits_for_a_person(works):
    await works.add(cron=LEAP_DAY)
    for _ in range(3):
        await works.miss()
        await works.tick()
    [first] = await works.logs()
    assert (await works.rows())[0].next == "once the last run is done"
    await first.submit(c.Pause(KIM))
    await works.tick(3)
    assert len(await works.logs()) == 2


async def test_a_pause_is_not_made_up_for_and_a_needless_resume_loses_nothing(works, db):
    await works.add(cron=LEAP_DAY)
    await works.manage(schedules.pause)
    await works.miss()
    assert await works.play() == []
    await works.manage(schedules.resume)
    assert await works.play() == []
    await works.miss()
    await works.manage(schedules.resume)
    assert len(await works.play()) == 1
    await works.manage(schedules.remove)
    assert db.keys(keys.schedules("*")) == []


async def test_one_that_starts_now_ends_on_its_condition_and_leaves_the_list(works, folder, model):
    folder.space(shared_variables={"goal": 0}, rounds=9)
    await works.add(now=True, until="round >= vars.goal", assignments=["goal=2"])
    [log] = await works.play()
    assert (log.state.ending.reason, model.speakers) == ("completed", ["Ada", "Bob", "Ada"])
    assert (await works.rows())[0].next == "none"
    await works.miss()
    assert len(await works.play()) == 1
    assert await works.rows() == []


async def test_what_cannot_start_is_reported_once_and_goes_on_when_mended(works, folder, model):
    await works.add(cron=LEAP_DAY)
    (folder.path / "spaces/duo.yaml").unlink()
    for _ in range(3):
        await works.miss()
        [notice] = await works.play()
    assert "'s' did not start. There is no space 'duo'" in (await works.rows())[0].last
    assert await stored.due(works.store, time.time()) == []
    folder.space()
    del folder.env["GREENROOM_MODEL"]
    await works.miss()
    assert "No model is chosen" in notice_in((await works.play())[-1])
    folder.env["GREENROOM_MODEL"] = "test-model"
    await works.miss()
    assert (await works.play())[-1].state.ending.reason == "completed"
    assert notice.state.ending.reason == "failed"


async def test_the_maker_s_cap_holds(works, folder, model):
    folder.config(caps={"person": {"day": {"tokens": 50}}})
    await works.add(now=True)
    [log] = await works.play()
    assert (log.state.ending.reason, model.requests) == ("token_limit", [])


async def test_a_schedule_that_cannot_be_read_holds_up_no_other(works, db):
    db.hset(stored.ALL, "slack:C1 new", '{"v": 99}')
    db.zadd(stored.TIMES, {"slack:C1 new": 0})
    await works.add(now=True)
    assert len(await works.play()) == 1


async def test_idle_schedules_cost_one_call_a_tick(works, folder, store, monkeypatch):
    folder.space(shared_variables={"n": 0})
    await works.add("a", cron=LEAP_DAY)
    await works.add("b", on_change="n")
    scheduler, calls, execute = Scheduler(folder.project(), store), [], store.redis.execute_command
    await scheduler.tick()
    monkeypatch.setattr(
        store.redis, "execute_command", lambda *a, **k: calls.append(a[0]) or execute(*a, **k)
    )
    await scheduler.tick()
    assert calls == ["EVALSHA"]


async def test_names_are_unique_and_a_channel_has_a_limit(works, monkeypatch):
    monkeypatch.setattr(schedules, "MOST_IN_A_CHANNEL", 1)
    await works.add("one", cron=LEAP_DAY)
    with pytest.raises(UserError, match="already a schedule"):
        await works.add("ONE", now=True)
    with pytest.raises(UserError, match="holds up to 1"):
        await works.add("two", now=True)
