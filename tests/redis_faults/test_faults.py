"""A fault either does no harm, or `/readyz`, the alert rules and people are told its true cause."""

import resource
import sys

import pytest
import redis

from bot.app import health
from bot.storage import keys
from bot.storage.embedded_redis import embedded_redis
from bot.storage.redis_errors import ACL
from tests.data.parts import ORDER, open_shop
from tests.doubles.discord import Discord
from tests.operation.parts import Port, on_slack
from tests.redis_faults import servers
from tests.support import eventually

FAST_CLOCK = """
import time
real = time.time
time.time = lambda: real() + 600
from adapters.cli.main import main
main()
"""


async def scraped(port, line):
    async def has_line():
        text = (await port.get("/metrics"))[1]
        return line in text and text

    return await eventually(has_line)


@pytest.fixture(autouse=True)
def quick_watch(monkeypatch):
    monkeypatch.setattr(health, "WATCH_SECONDS", 0.2)


@on_slack
async def test_a_full_redis(own_redis, team, chat, asked, only_alert):
    port = Port(team.folder)
    thread, card = await asked()
    own_redis.client.config_set("maxmemory", 1)
    assert "Redis is full" in (await port.readiness(503))["cause"]
    await chat.click(team.kim, card, "Approve")
    await team.told_privately(team.kim, "Redis is full")
    await team.mention("And pens?", user=team.lee)
    await team.told_privately(team.lee, "Redis is full")
    assert "Backed up 1 conversation" in (await team.folder.cli("backup", "copy.jsonl")).out
    await only_alert("GreenroomRedisTakesNoWrites", await scraped(port, "redis_writable 0"))
    own_redis.client.config_set("maxmemory", 0)
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)


@on_slack
async def test_an_ordinary_acl_user_works(own_redis, team, chat, asked, only_alert):
    own_redis.client.execute_command("ACL", "SETUSER", "team", "on", ">secret", *ACL.split())
    team.folder.env["REDIS_URL"] = f"redis://team:secret@127.0.0.1:{own_redis.port}"
    port = Port(team.folder)
    thread, card = await asked()
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert (await team.folder.cli("backup", "copy.jsonl")).status == 0
    own_redis.client.execute_command("ACL", "SETUSER", "team", "-blmpop")
    assert "no wake-up comes" in (await port.readiness(503))["cause"]
    await only_alert("GreenroomQueueDown", await scraped(port, "queue_up 0"))


@on_slack
@pytest.mark.parametrize(
    ("command", "cause"),
    [("REPLICAOF 127.0.0.1 1", "has lost its replica"), ("ACL SETUSER default -info", "INFO")],
)
async def test_a_write_that_cannot_be_confirmed_is_not_run(
    team, chat, asked, only_alert, command, cause
):
    primary, replica = await servers.pair(team.folder)
    team.folder.env["REDIS_URL"], port = primary.url, Port(team.folder)
    thread, card = await asked()
    (replica if "REPLICAOF" in command else primary).ask(*command.split())
    await only_alert("GreenroomWritesUnconfirmed", await scraped(port, "replicas_ok 0"))
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert (team.folder.writes, team.find(thread, "Outcome unknown")) == ([], [])
    assert team.find(thread, cause)
    if "REPLICAOF" in command:
        await team.folder.cli("deployment", "forget-replica")
        await scraped(port, "replicas_ok 1")


@on_slack
async def test_nobody_approves_while_the_config_has_an_error(team, chat, asked, only_alert):
    port = Port(team.folder)
    thread, card = await asked()
    good = (team.folder.path / "greenroom.yaml").read_text()
    team.folder.write("greenroom.yaml", "aprovals: {approvers: []}")
    await chat.click(team.kim, card, "Approve")
    await team.told_privately(team.kim, "Nobody can approve until")
    await only_alert("GreenroomConfigBroken", await scraped(port, "config_ok 0"))
    team.folder.write("greenroom.yaml", good)
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert team.folder.writes == ["paper"]


@on_slack
async def test_a_process_whose_clock_is_fast_goes_by_redis(team, chat, model, db, only_alert):
    open_shop(folder := team.folder)
    folder.config(approvals={"approvers": [team.id(team.kim)], "expire_seconds": 300})
    model.script, port = [ORDER], Port(folder)
    await folder.start("-c", FAST_CLOCK, "serve", command=[sys.executable])
    await port.readiness(200)
    thread = await team.mention("Paper?")
    card = await team.card(thread, "Approve")
    [(_, due)] = await eventually(lambda: db.zrange(keys.TIMERS, 0, -1, withscores=True))
    assert 0 < due - db.time()[0] <= 301
    await only_alert("GreenroomClockWrong", await scraped(port, "clock_skew_seconds"))
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert folder.writes == ["paper"]


@pytest.mark.parametrize("chat", [Discord], ids=["discord"], indirect=True)
async def test_a_gateway_that_says_hello_and_then_nothing(team, chat, monkeypatch, only_alert):
    port, heard = Port(team.folder), []

    async def ignore(connection, frame):
        heard.append(frame["op"])

    await team.serve()
    await port.readiness(200)
    monkeypatch.setattr(chat.gateway, "_receive", ignore)
    await chat.drop_connections()
    await eventually(lambda: len(heard) > 1)  # on a new socket: a heartbeat, and a resume
    assert (await port.get("/readyz"))[0] == 503
    await only_alert("GreenroomNotConnected", (await port.get("/metrics"))[1])


async def test_another_workspace_is_refused_until_the_deployment_moves(team, chat, db, only_alert):
    await team.ended(await team.mention("Go"))
    await team.close()
    own = (await team.folder.cli("deployment")).out.split()[-1]
    db.hset(keys.OWNERS, chat.name, '{"v": 2, "id": "OTHER"}')
    db.sadd(keys.due("steps"), "theirs")
    for command in ("serve", "worker"):
        refused = await team.folder.cli(command)
        assert refused.status == 2
        assert f"OTHER, and these tokens are for {own}" in refused.err
    assert db.smembers(keys.due("steps")) == {"theirs"}
    assert own in (await team.folder.cli("deployment", "move")).out
    process = await team.spawn(output=-1)
    await eventually(lambda: not db.exists(keys.due("steps")))
    db.hset(keys.OWNERS, chat.name, '{"v": 2, "id": "OTHER"}')
    assert await process.wait() == 2
    await only_alert("GreenroomDown", 'up{job="greenroom"} 0')


async def test_the_embedded_redis_is_restarted_after_its_disk_refused_a_write(tmp_path):
    def process_id():
        try:
            return client.info()["process_id"]
        except redis.ConnectionError:
            return None

    with embedded_redis(tmp_path) as url, redis.Redis.from_url(url) as client:
        client.set("kept", "yes")
        first = process_id()
        resource.prlimit(first, resource.RLIMIT_FSIZE, (1, 1))
        with pytest.raises(redis.ConnectionError):
            client.set("lost", "x" * 1000)
        await eventually(lambda: process_id() not in (None, first))
        assert client.get("kept") == b"yes"
