"""The documented steps, with real processes."""

import asyncio
import shutil
from hashlib import sha256

import pytest

from bot import clock
from bot.app import conversations
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.waits import phase
from bot.storage import files, keys
from bot.storage.ledger import DEPLOYMENT, charged, period_key
from bot.storage.store import open_store
from bot.upkeep import backups, consistent_copy, erasure, restoring
from tests.data.parts import APPROVE, ORDER, everything, open_shop
from tests.operation.parts import OwnRedis, on_slack
from tests.support import eventually
from tests.worker.conftest import KIM


async def waiting(team, model):
    open_shop(team.folder)
    model.script = [ORDER]
    process = await team.spawn()
    thread = await team.mention("Paper?")
    return process, thread, await team.card(thread, "Approve")


async def goes_on_once_unfrozen(team, chat, thread, card):
    await team.spawn()
    await chat.click(team.kim, card, "Approve")
    await team.told_privately(team.kim, "has frozen all writes")
    assert team.folder.writes == []
    await team.folder.cli("freeze", "--lift")
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert team.folder.writes == ["paper"]
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Bob"]


@on_slack
async def test_the_embedded_redis_is_backed_up_live_and_restored_elsewhere(
    team, chat, model, folder
):
    del folder.env["REDIS_URL"]
    folder.env["GREENROOM_DATA_DIR"] = "old"
    process, thread, card = await waiting(team, model)
    assert "Backed up 1 conversation" in (await folder.cli("backup", "copy.jsonl")).out
    assert (folder.path / "copy.jsonl").stat().st_mode & 0o777 == 0o600
    assert "already holds" in (await folder.cli("restore", "copy.jsonl")).err
    await team.kill(process)

    folder.env["GREENROOM_DATA_DIR"] = "new"
    restored = await folder.cli("restore", "copy.jsonl")
    assert 'waiting  shop.order {"item": "paper"}' in restored.out
    await goes_on_once_unfrozen(team, chat, thread, card)


@on_slack
async def test_a_team_s_own_redis_is_restored_from_its_own_snapshot(team, chat, model, folder):
    cli = [shutil.which("redis-cli") or pytest.skip("no redis-cli")]
    old = OwnRedis(folder)
    await old.start()
    try:
        old.client.config_set("repl-diskless-sync-delay", 0)
        process, thread, card = await waiting(team, model)
        saved = await folder.cli("-u", folder.env["REDIS_URL"], "--rdb", "dump.rdb", command=cli)
        assert saved.status == 0
        await team.kill(process)
    finally:
        await old.stop()
    shutil.rmtree(old.path)

    port = str(old.port)
    flags = "--bind", "127.0.0.1", "--port", port, "--appendonly", "no"
    server = await folder.start(*flags, command=["redis-server"])
    while b"Ready to accept" not in await server.stdout.readline():
        assert server.returncode is None
    await folder.cli("-p", port, "config", "set", "appendonly", "yes", command=cli)
    await folder.cli("freeze")
    [row] = (await folder.cli("audit", "--format", "jsonl")).lines
    assert (row["tool"], row["outcome"]) == ("shop.order", "waiting")
    await goes_on_once_unfrozen(team, chat, thread, card)


@pytest.fixture
def back_up(store, tmp_path):
    async def back_up():
        with (tmp_path / "copy.jsonl").open("wb") as file:
            await backups.write(store, file)
        return (tmp_path / "copy.jsonl").read_bytes().splitlines(keepends=True)

    return back_up


async def test_a_write_that_ran_after_the_backup_does_not_run_again_by_itself(
    shop, meet, model, driver, store, db, folder, back_up
):
    model.script = [ORDER]
    log = await meet()
    await log.submit(APPROVE)
    _, rows = backups.read(await back_up(), "copy")
    await driver.drive(log)
    assert folder.writes == ["paper"]

    db.flushall()
    assert [use.cleared for use in (await restoring.restore(store, rows, KIM)).writes[log.id]] == [
        True
    ]
    db.delete(keys.FROZEN)
    await driver.drive(await store.log(log.id))
    assert (phase(log.state), folder.writes) == ("approval", ["paper"])


@on_slack
async def test_a_timer_is_set_again(team, model, folder, store, db, back_up):
    open_shop(folder)
    model.script = [ORDER]
    await team.card(await team.mention("Paper?"), "Approve")
    await team.idle(db)
    _, rows = backups.read(await back_up(), "copy")
    await team.close()

    def timers():
        return db.zrange(keys.TIMERS, 0, -1, withscores=True)

    before = timers()
    assert len(before) == 1
    db.flushall()
    await restoring.restore(store, rows, KIM)
    await folder.start("worker")
    await eventually(lambda: timers() == before)


async def test_every_byte_comes_back(meet, store, db, back_up):
    log = await meet(topic='预算 \u2028 "1.10" \\ \x00 😀\r\n1e400')
    await files.keep(store, log.id, "a b\n.bin", bytes(range(256)))
    db.hset(keys.CHANNELS, mapping={"slack:C1": "007", "slack:C2": '{"a": 1.0}'})
    db.delete(keys.FIGURES)
    before, (_, rows) = everything(db), backups.read(await back_up(), "copy")
    db.flushall()
    await restoring.load(store, rows)
    assert everything(db) == before
    assert all(db.ttl(key) > 0 for key in db.keys(keys.spend("*")))


async def test_a_conversation_that_is_erased_meanwhile_is_left_out_whole(
    meet, folder, store, back_up, monkeypatch
):
    kept, erased = await meet(), await meet()
    xrange = store.redis.xrange

    async def overtaken(*arguments, **options):
        async with open_store(project := folder.project()) as other:
            if (log := await other.log(erased.id)).length:
                await erasure.erase(project, other, log, KIM)
        return await xrange(*arguments, **options)

    monkeypatch.setattr(store.redis, "xrange", overtaken)
    text = b"".join(await asyncio.wait_for(back_up(), 30)).decode()
    assert (kept.id in text, erased.id in text) == (True, False)


def resealed(old, new):
    def spoil(lines):
        rows = [line.strip().replace(old, new) for line in lines[:-1]]
        return [*rows, b'{"sha256":"%s"}' % sha256(b"".join(rows)).hexdigest().encode()]

    return spoil


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda lines: [], "not a file that"),
        (lambda lines: [b"REDIS0010\xfa"], "not a file that"),
        (lambda lines: [b"[1]\n"], "not a file that"),
        (lambda lines: lines[:1], "cut short"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:2] + lines[3:], "cut short"),
        (lambda lines: [x.replace(b"Shard?", b"Shark?") for x in lines], "changed"),
        (resealed(b"{greenroom}:tasks", b"theirs"), "damaged"),
        (resealed(b'"topic"', b'"tropic"'), "damaged in this backup"),
        (lambda lines: [lines[0].replace(b'"v":', b'"v":99'), b"?"], "Upgrade Greenroom"),
    ],
)
async def test_a_bad_file_restores_nothing(meet, store, db, back_up, spoil, why):
    await meet()
    lines = spoil(await back_up())
    db.flushall()
    with pytest.raises(UserError, match=why):
        await restoring.restore(store, backups.read(lines, "copy")[1], KIM)
    assert db.keys() == []


async def test_a_backup_of_nothing_does_not_replace_a_good_one(folder):
    good = folder.write("copy.jsonl", "Yesterday's.")
    refused = await folder.cli("backup", "copy.jsonl")
    assert (refused.status, "Nothing is stored" in refused.err) == (2, True)
    assert (good.read_text(), list(folder.path.glob(".backup*"))) == ("Yesterday's.", [])


async def test_meetings_that_run_during_a_backup_are_copied_as_of_one_moment(
    meet, convene, driver, app, store, db, back_up, monkeypatch
):
    ended, running, cut = await meet(), await convene(), consistent_copy._Copy._cut

    async def go_on(log):
        await log.submit(c.Continue(KIM, 1))
        await driver.drive(log)

    async def with_work_around_it(self, shared):
        await driver.drive(running)
        await go_on(ended)
        await meet()
        at_the_cut.update({log.id: log.length async for log in conversations.every_log(app)})
        await cut(self, shared)
        await go_on(running)
        await meet()

    at_the_cut = {}
    monkeypatch.setattr(consistent_copy._Copy, "_cut", with_work_around_it)
    _, rows = backups.read(await back_up(), "copy")
    assert db.keys(keys.backup("*")) == []
    db.flushall()
    assert (await restoring.restore(store, rows, KIM)).conversations == 3
    logs = [log async for log in conversations.every_log(app)]
    assert {log.id: log.length for log in logs} == at_the_cut
    spent = await charged(store.redis, period_key("month", clock.now()), DEPLOYMENT)
    assert spent.tokens == sum(log.state.spend.tokens for log in logs)
    assert set(db.zrange(keys.ENDED, 0, -1)) == at_the_cut.keys()


async def test_a_restore_that_is_killed_shows_nothing_and_can_be_run_again(
    meet, folder, db, back_up
):
    await meet()
    first, *_ = lines = await back_up()
    db.flushall()
    padding = b'["hash","{greenroom}:channels","slack:C1","duo"]\n' * 2000
    process = await folder.start("restore", "/dev/stdin", stdin=asyncio.subprocess.PIPE)
    process.stdin.write(first + padding)
    await eventually(lambda: db.exists(keys.CHANNELS))
    process.kill()
    assert "has not finished" in (await folder.cli("list")).err
    folder.write("copy.jsonl", b"".join(lines))
    assert "Restored 1 conversation" in (await folder.cli("restore", "copy.jsonl")).out
    assert not db.exists(keys.CHANNELS, keys.RESTORING)


async def test_stats_follow_a_log_that_has_grown_since_its_figures(meet, app, db):
    log = await meet()
    [before] = [each async for each in conversations.figures(app)]
    await log.submit(c.Continue(KIM, 1))
    [after] = [each async for each in conversations.figures(app)]
    assert (before.reason, after.reason) == ("completed", "unfinished")
    assert db.hget(keys.FIGURES, log.id) == after.stored
