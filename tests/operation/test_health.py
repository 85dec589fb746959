import json
import re
import signal
import sys
from pathlib import Path

from adapters.slack import connection
from tests.doubles.model import Refuse
from tests.operation.parts import Port, asks_for, on_slack
from tests.support import eventually


async def test_a_dead_socket_is_not_ready_until_it_is_back(team, chat, monkeypatch):
    """Slack's SDK would keep trying its expired address, so here the watchdog has to step in."""
    monkeypatch.setattr(connection, "DISCONNECTED_SECONDS", 1)
    port = Port(team.folder)
    await team.serve()
    ready = {"ready": True, "stopping": False, "redis": True, "queue": True, chat.name: True}
    assert await port.readiness(200) == ready

    chat.refuse_sockets()
    await chat.drop_connections()
    assert await port.readiness(503) == ready | {"ready": False, chat.name: False}
    assert (await port.get("/healthz"))[0] == 200
    assert (await port.metrics())[f"socket_up:{chat.name}"] == 0

    if chat.name == "slack":  # its SDK fetches an address, which will have expired
        await eventually(lambda: chat.calls.count("apps.connections.open") > 1)
    chat.refuse_sockets(False)
    await port.readiness(200)
    await team.ended(await team.mention("Go"))
    assert (await port.metrics())[f"socket_up:{chat.name}"] == 1


@on_slack
async def test_a_worker_is_not_ready_while_redis_is_silent_or_gone(own_redis, team):
    port = Port(team.folder)
    await team.serve(wait=False, chat=False)
    ready = {"ready": True, "stopping": False, "redis": True, "queue": True}
    assert await port.readiness(200) == ready

    own_redis.process.send_signal(signal.SIGSTOP)
    assert not (await port.readiness(503))["redis"]
    await own_redis.stop()
    assert not (await port.readiness(503))["redis"]
    assert (await port.get("/healthz"))[0] == 200
    metrics = await port.metrics()
    assert (metrics["redis_up"], "queue_depth:steps" in metrics) == (0, False)

    await own_redis.start()
    await port.readiness(200)


@on_slack
async def test_metrics_add_up_to_what_happened(team, chat, model, db):
    team.folder.ops()
    team.folder.config(models={"default": {"price": {"input": 2, "output": 2}}})
    team.folder.space(tools=["ops.*"])
    port = Port(team.folder)
    model.script = [Refuse(500), asks_for("service_status"), asks_for("roll_back")]
    thread = await team.mention("It is down")
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await team.ended(thread)
    await team.idle(db)

    calls = len(model.requests)
    model.hold()
    thread = await team.mention("Another")
    await eventually(lambda: len(model.requests) > calls)
    busy = await port.metrics()
    assert (busy["queue_depth:steps"], busy["queue_waiting:steps"]) == (1, 0)
    await team.mention("stop", thread=thread)
    await team.ended(thread, "was stopped")
    await team.idle(db)

    db.sadd("{greenroom}:due:discord", "abcd")  # which no process here takes
    metrics = {name: value for name, value in (await port.metrics()).items() if value}
    metrics.pop("clock_skew_seconds", 0)
    assert (lost := metrics.pop("tokens_total:lost")) > 2048
    assert metrics == {
        **dict.fromkeys(["spent_tokens:day", "spent_tokens:month"], model.billed + lost),
        **dict.fromkeys(["spent_cost:day", "spent_cost:month"], 2 * (model.billed + lost) / 1e6),
        "meetings_begun_total:slack": 2,
        "meetings_ended_total:completed": 1,
        "meetings_ended_total:stopped": 1,
        "model_calls_total:test-model": len(model.requests),
        "model_failures_total:refused": 1,
        "model_failures_total:lost": 1,
        "tokens_total:prompt": model.billed - model.output,
        "tokens_total:output": model.output,
        "reads_total:ok": 1,
        "writes_total:ok": 1,
        "queue_depth:discord": 1,
        "queue_waiting:discord": 1,
        "socket_up:slack": 1,
        **dict.fromkeys(["redis_up", "redis_writable", "queue_up", "replicas_ok", "config_ok"], 1),
    }


@on_slack
async def test_the_images_health_check_follows_readiness(team, chat):
    dockerfile = (Path(__file__).parents[2] / "Dockerfile").read_text().replace("\\\n", "")
    _, *arguments = json.loads(re.search(r"HEALTHCHECK .* CMD (.*)", dockerfile)[1])
    port = Port(team.folder)
    await team.serve()
    await port.readiness(200)
    assert (await team.folder.cli(*arguments, command=[sys.executable])).status == 0

    chat.refuse_sockets()
    await chat.drop_connections()
    await port.readiness(503)
    unwell = await team.folder.cli(*arguments, command=[sys.executable])
    assert (unwell.status, unwell.ending["slack"]) == (1, False)
