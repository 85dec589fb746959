"""What expires, what never does, and what looking costs."""

import asyncio
import time

import pytest

from bot import clock
from bot.meeting import commands as c
from bot.meeting.values import TERMINAL_POLICY, Place
from bot.meeting_setup import plan
from bot.storage import agent_notes, audit, keys
from bot.storage.store import open_store
from bot.upkeep.atomic_delete import remove
from bot.upkeep.retention import DAY, Expired
from tests.data.parts import APPROVE, AT_THE_KEYBOARD, ORDER, traces
from tests.operation.parts import on_slack
from tests.support import eventually
from tests.worker.conftest import KIM


@pytest.fixture
async def ordered(shop, meet, model, driver):
    model.script = [ORDER]
    log = await meet()
    await log.submit(APPROVE)
    await driver.drive(log)
    return log


def calls(db, *commands):
    counts = db.info("commandstats")
    return sum(counts.get(f"cmdstat_{name}", {"calls": 0})["calls"] for name in commands)


async def test_a_conversation_goes_after_90_days_and_its_audit_after_400(
    ordered, after, folder, store, db
):
    task = ordered.state.start.task
    await agent_notes.keep(store, task, "Ada", "Paper is cheap.", ordered.id)
    before = await folder.cli("audit", "--format", "csv")
    assert "Ordered paper." in before.out
    assert await after(89) == Expired()
    assert await after(91) == Expired(conversations=1)
    assert traces(db, ordered.id) == [keys.audit(ordered.id), keys.AUDITS]
    assert await folder.cli("audit", "--format", "csv") == before
    assert [note.text for note in await agent_notes.recall(store, task)] == ["Paper is cheap."]
    assert await after(399) == Expired()
    assert await after(401) == Expired(audits=1)
    assert traces(db, ordered.id) == []


@pytest.mark.parametrize(
    ("written", "expired"),
    [
        ("days: forever", Expired()),
        ("days: off", Expired()),
        ("audit_days: Forever", Expired(conversations=1)),
        ("days: 2000", Expired()),
    ],
)
async def test_either_can_be_changed_or_turned_off(ordered, after, folder, written, expired):
    folder.write("greenroom.yaml", f"retention:\n  {written}\n")
    assert await after(1000) == expired


@pytest.mark.parametrize("written", ["0", "-1", "1.5", "true", "3 months", "never", "[1]", ""])
def test_a_period_that_could_be_misread_is_refused(folder, written):
    folder.write("greenroom.yaml", f"retention:\n  days: {written}\n")
    [problem] = folder.project().check([])
    assert problem.line == 2
    assert ("a number" if written in ("true", "") else "'forever'") in problem.message


async def test_the_days_count_from_the_last_entry(meet, after, monkeypatch):
    log, later = await meet(), time.time() + 60 * DAY
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: later)
        await log.submit(c.Reply(KIM, "One more thing."))
    assert await after(149) == Expired()
    assert await after(151) == Expired(conversations=1)


async def test_meetings_that_wait_are_kept_and_never_read(shop, meet, model, after, db):
    model.script = [ORDER] * 3
    logs = [await meet() for _ in range(3)]
    await logs[0].submit(c.Stop(KIM))
    await logs[0].submit(c.Continue(KIM))
    assert await after(1000) == Expired()
    before = calls(db, "xrange", "xlen", "scan", "keys")
    assert await after(1000) == Expired()
    assert calls(db, "xrange", "xlen", "scan", "keys") == before

    await logs[0].submit(c.Stop(KIM))
    assert await after(91) == Expired(conversations=1)


async def test_an_unknown_outcome_and_a_second_run_hold_it_until_they_are_settled(
    shop, meet, model, after, store
):
    model.script = [ORDER]
    log = await meet()
    for command in (APPROVE, c.BeginWrite(0, TERMINAL_POLICY), c.Stop(KIM)):
        await log.submit(command)
    for command in (
        c.TakeOver(),
        c.Respond("again", 0, AT_THE_KEYBOARD),
        c.Respond("deny", 1, AT_THE_KEYBOARD),
    ):
        assert await after(91) == Expired()
        await log.submit(command)
    assert await after(91) == Expired(conversations=1)
    assert [row["outcome"] for row in await audit.kept_rows(store, log.id)] == ["unknown", "denied"]


@on_slack
async def test_a_worker_removes_it_by_itself_once_its_posts_are_delivered(
    team, chat, folder, store, driver, db, after, monkeypatch
):
    project, long_ago = folder.project(), time.time() - 100 * DAY
    place = Place("slack", chat.channel, (await chat.say(team.kim, "Shard?")).id)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: long_ago)
        log = await plan(project, project.spaces.get("duo"), place, KIM, "Shard?").open(store)
        await driver.drive(log)
    db.delete(keys.due("steps"))
    assert await after(0) == Expired()

    monkeypatch.setattr("bot.app.service.CLEAN_UP_LOOK_SECONDS", 1)
    monkeypatch.setattr("bot.app.service.CLEAN_UP_SECONDS", 1)
    await team.serve()
    await eventually(lambda: traces(db, log.id) == [])
    assert len(team.turns(place.thread)) == 2


async def test_replicas_that_race_remove_each_once(meet, after):
    for _ in range(5):
        await meet()
    outcomes = await asyncio.gather(*(after(91) for _ in range(3)))
    assert sum(each.conversations for each in outcomes) == 5


async def test_a_question_that_comes_at_the_last_moment_saves_it(meet, folder, db):
    log = await meet()
    async with open_store(project := folder.project()) as other:
        seen = await other.log(log.id)
        await log.submit(c.Ask(KIM, "Why?"))
        assert not await remove(project, other, seen, keep_audit=True, keep_notes=True)
    assert db.xlen(keys.log(log.id)) == log.length


async def test_the_terminal_expires_on_request_but_not_by_a_broken_config(
    meet, folder, db, monkeypatch
):
    long_ago = time.time() - 100 * DAY
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: long_ago)
        log = await meet()
    folder.write("greenroom.yaml", "retention: {days: for ever}")
    assert (await folder.cli("expire")).status == 2
    folder.write("greenroom.yaml", "")
    assert (
        await folder.cli("expire")
    ).out == "Removed 1 conversation, 0 experiments and 0 audits.\n"
    assert traces(db, log.id) == []


async def test_a_schedule_outlives_its_runs_and_does_not_hold_them_again(works, after, db):
    await works.add(cron="@yearly")
    await works.miss()
    [run] = await works.play()
    db.delete(keys.due("steps"))  # as its worker would
    assert await after(91) == Expired(conversations=1)
    assert (await works.play(), traces(db, run.id)) == ([], [])
    assert [row.last for row in await works.rows()] == ["no longer stored"]
    await works.miss()
    [later] = await works.play()
    assert later.id != run.id


@pytest.mark.parametrize("kept", [{}, {"minutes_days": 100}])
async def test_a_full_redis_can_be_emptied(ordered, meet, after, folder, db, kept):
    folder.config(retention=kept)
    other = await meet()
    db.config_set("maxmemory", 1)
    try:
        assert (await folder.cli("erase", other.id, "--yes", "--audit")).status == 0
        assert await after(91) == Expired(conversations=1)
        assert await after(401) == Expired(audits=1)
    finally:
        db.config_set("maxmemory", 0)
    assert traces(db, ordered.id) == traces(db, other.id) == []
