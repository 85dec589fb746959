"""A replica is promoted: on purpose, by sentinels, and by a cluster."""

import signal
from contextlib import closing

import pytest

from bot.meeting import commands as c
from bot.meeting.values import HERE
from bot.meeting_setup import plan
from bot.project.redis_address import RedisAddress
from bot.storage import keys, replication
from bot.storage.store import open_store
from tests.operation.parts import Port, on_slack
from tests.redis_faults import servers
from tests.redis_faults.conftest import click_until
from tests.support import eventually
from tests.worker.conftest import KIM


@on_slack
async def test_work_goes_on_after_a_planned_failover_behind_one_address(team, chat, asked):
    primary, replica = await servers.pair(team.folder)
    with closing(await servers.OneAddress().start(primary)) as address:
        team.folder.env["REDIS_URL"], port = address.url, Port(team.folder)
        thread, card = await asked()
        primary.ask("FAILOVER")
        await eventually(lambda: replica.is_primary and not primary.is_primary)
        assert "read-only replica" in (await port.readiness(503))["cause"]
        address.target = replica
        await port.readiness(200)
        await replica.has_replicas(1)
        await chat.click(team.kim, card, "Approve")
        await team.ended(thread)
        assert team.folder.writes == ["paper"]
        await team.close()


@on_slack
@pytest.mark.parametrize(
    ("start", "how"),
    [(servers.with_sentinels, signal.SIGSTOP), (servers.cluster, signal.SIGKILL)],
    ids=["sentinels", "cluster"],
)
async def test_the_primary_is_lost_while_a_write_is_approved(team, chat, asked, start, how):
    team.folder.env["REDIS_URL"], primary, replica = await start(team.folder)
    thread, card = await asked()
    await eventually(lambda: primary.ask("WAIT", 1, 100))
    primary.process.send_signal(how)
    await click_until(chat, team.kim, card, "Approve")
    await team.ended(thread)
    assert (replica.is_primary, team.folder.writes) == (True, ["paper"])
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Bob"]
    if start is servers.cluster:  # a new process can't learn of other nodes from a dead one
        team.folder.env["REDIS_URL"] += f",127.0.0.1:{replica.port}"
    assert "Backed up 1 conversation" in (await team.folder.cli("backup", "copy.jsonl")).out
    chat.violations[:] = [each for each in chat.violations if "in 3 s" not in each]


async def test_what_a_failover_has_lost_is_neither_built_on_nor_run(folder):
    folder.space()
    primary, replica = await servers.pair(folder)
    with closing(await servers.OneAddress().start(primary)) as address:
        folder.env["REDIS_URL"] = address.url
        async with open_store(project := folder.project()) as store:
            log = await plan(project, project.spaces.get("duo"), HERE, KIM, "Shard?").open(store)
            assert await replication.confirm(store, log) == ""
            replica.ask("REPLICAOF", "NO", "ONE")
            await log.submit(c.Reply(KIM, "Lost."))
            primary.process.kill()
            address.target = replica
            async with open_store(project) as other:  # its entry gets the lost one's number
                await (await other.log(log.id)).submit(c.Reply(KIM, "Kept."))
            with pytest.raises(replication.EntryLostError):
                await replication.confirm(store, log)
            await log.submit(c.Reply(KIM, "Later."))
    stored = str(replica.db.xrange(keys.log(log.id)))
    for seen in (stored, str(log.entries)):
        assert [word in seen for word in ("Lost.", "Kept.", "Later.")] == [False, True, True]


@pytest.mark.parametrize(
    ("written", "url", "nodes", "service"),
    [
        ("redis://[::1]:7/2", "redis://[::1]:7/2", [("::1", 7)], ""),
        ("rediss+cluster://:p%40@a,b:7", "rediss://:p%40@a", [("a", 6379), ("b", 7)], ""),
        (
            "redis+sentinel://u:p@a:1,b/main/3?sentinel_password=s",
            "redis://u:p@a:1/3",
            [("a", 1), ("b", 26379)],
            "main",
        ),
    ],
)
def test_each_form_of_url(written, url, nodes, service):
    address = RedisAddress.of(written)
    assert (address.url, list(address.nodes), address.service) == (url, nodes, service)


@pytest.mark.parametrize("written", ["redis+sentinel://:pw@a", "redis+ring://a", "redis://a:1,b:2"])
def test_a_wrong_url_is_refused_without_quoting_it(written):
    with pytest.raises(ValueError, match=r"^write it as redis"):
        RedisAddress.of(written)
