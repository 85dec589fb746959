import pytest

from bot.app import schedules
from bot.errors import UserError
from bot.schedules.scheduler import Scheduler

ENTRY = {"channel": "terminal", "space": "duo", "topic": "Shard?"}
LEAP_DAY = {**ENTRY, "cron": "0 0 29 2 *"}


async def test_a_restart_or_a_new_topic_loses_no_run_and_it_pays_for_itself(works, folder):
    folder.config(schedules={"s": LEAP_DAY})
    assert (await works.rows())[0].next == "once a worker has read the config"
    assert await works.play() == []
    await works.miss()
    folder.config(schedules={"s": {**LEAP_DAY, "topic": "Merge?"}})
    [log] = await works.play()
    assert (log.state.start.topic, log.state.payer.id) == ("Merge?", "schedule:s")


async def test_a_pause_outlasts_edits_and_only_the_file_removes_it(works, folder):
    folder.config(schedules={"s": LEAP_DAY})
    await works.manage(schedules.pause)
    folder.config(schedules={"s": {**LEAP_DAY, "time_zone": "Asia/Tokyo"}})
    await works.tick()
    assert (await works.rows())[0].next == "paused by kim"
    await works.manage(schedules.resume)
    assert (await works.rows())[0].next.endswith("02-29 00:00 JST")
    with pytest.raises(UserError, match="Remove it there"):
        await works.manage(schedules.remove)
    folder.config(schedules={})
    await works.tick()
    assert await works.rows() == []


async def test_now_runs_once_however_often_workers_start(works, folder):
    folder.config(schedules={"s": {**ENTRY, "now": True}})
    await works.tick(3)
    folder.config(schedules={"s": {**ENTRY, "now": True, "rounds": 2}})
    assert len(await works.play()) == 1


async def test_they_come_back_if_redis_is_wiped(works, folder, store, db, monkeypatch):
    monkeypatch.setattr("bot.worker.file_watcher.SECONDS", 0)
    folder.config(schedules={"s": LEAP_DAY})
    scheduler = Scheduler(folder.project(), store)
    await scheduler.tick()
    db.flushall()
    await scheduler.tick()
    assert (await works.rows())[0].next.endswith("02-29 00:00 UTC")


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        ("cron: 0 9 * *", 6, "not a time"),
        ("cron: daily 9:00; time_zone: Berlin", 7, "as in Europe/Berlin"),
        ("rounds: 2", 2, "just one of"),
        ("now: true; when: vars.spend > 1", 2, "only with a variable's change"),
        ("on_change: spent", 6, "Did you mean 'spend'?"),
        ("on_change: spend; when: private.floor > 1", 7, "given no 'private'"),
        ("now: true; until: spend > 1", 7, "Write vars.spend"),
        ("now: true; variables: {spend: lots}", 7, "must be a number"),
        ("now: true; timezone: UTC", 7, "Did you mean 'time_zone'?"),
    ],
)
def test_check_names_the_line(folder, lines, line, message):
    folder.space(shared_variables={"spend": 0})
    keys = ["channel: terminal", "space: duo", "topic: Shard?", *lines.split("; ")]
    folder.write("greenroom.yaml", "\n    ".join(["schedules:\n  s:", *keys]))
    [problem] = folder.project().check([])
    assert problem.line == line
    assert message in problem.message


def test_check_knows_the_space_and_its_channels(folder):
    folder.space(channels=["slack:C1"])
    folder.config(
        schedules={"a": {**LEAP_DAY, "space": "dou"}, "b": {**LEAP_DAY, "channel": "slack:C2"}}
    )
    missing, barred = folder.project().check([])
    assert "Did you mean 'duo'?" in missing.message
    assert "leave this one out" in barred.message
