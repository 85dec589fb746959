"""Workers and SIGTERM, in real processes."""

import asyncio
import signal

import pytest

from bot.cancellation import cancel
from bot.storage import keys
from tests.operation.parts import Port, asks_for, on_slack
from tests.support import KEY, eventually, finish


async def start_worker(team):
    """With no chat tokens, and a key by which the model can tell it from the others."""
    folder, env = team.folder, team.folder.env
    folder.env = {k: v for k, v in env.items() if k not in team.chat.env}
    folder.env["OPENAI_API_KEY"] = "key-of-the-worker"
    port, process = Port(folder), await folder.start("worker")
    folder.env = env
    await port.readiness(200)
    return process, port


@on_slack
async def test_on_sigterm_a_write_finishes_and_a_worker_takes_the_rest_at_once(team, chat, model):
    team.folder.env["GREENROOM_LEASE_SECONDS"] = "600"  # so nothing here can wait one out
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [asks_for("migrate")]
    model.hold("Never answered.")
    port = Port(team.folder)
    first = await team.spawn(asyncio.subprocess.PIPE)
    writing = await team.mention("It is down")
    await chat.click(team.kim, await team.card(writing, "Approve"), "Approve")
    await eventually(lambda: team.folder.writes)
    talking = await team.mention("Shard?")
    await eventually(lambda: len(model.requests) == 2)
    worker, workers_port = await start_worker(team)
    assert chat.connections == 1

    first.terminate()
    await eventually(lambda: len(model.requests) == 4 and not chat.connections)
    assert model.requests[1].cancelled
    assert (await port.readiness(503))["stopping"]
    assert ((await port.get("/healthz"))[0], first.returncode) == (200, None)

    team.folder.write("release", "")
    assert await first.wait() == 0
    await eventually(lambda: len(model.requests) == 6)
    assert [request.key for request in model.requests] == [KEY] * 2 + ["key-of-the-worker"] * 4
    assert "migrated" in model.requests[4].text

    await team.serve()
    await team.ended(talking)
    await team.ended(writing)
    assert (len(team.turns(talking)), len(team.folder.writes)) == (2, 1)
    assert (await workers_port.metrics())["model_calls_total:test-model"] == 4
    worker.terminate()
    assert (await finish(worker)).status == 0


@on_slack
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
async def test_sigterm_ends_a_replica_whose_redis_is_gone_or_frozen(own_redis, team, model, fate):
    model.hold()
    replica = await team.spawn(asyncio.subprocess.PIPE)
    await team.mention("Shard?")
    await eventually(lambda: model.requests)
    own_redis.process.send_signal(fate)
    replica.terminate()
    assert "Stopped" in (await finish(replica)).err.splitlines()[-1]


@on_slack
async def test_a_result_that_cannot_be_stored_does_not_keep_a_replica_from_ending(
    own_redis, team, chat, model
):
    team.folder.ops(timeout_seconds=5)
    team.folder.space(tools=["ops.*"])
    model.script = [asks_for("migrate")]
    replica = await team.spawn(asyncio.subprocess.PIPE)
    await chat.click(team.kim, await team.card(await team.mention("Down"), "Approve"), "Approve")
    await eventually(lambda: team.folder.writes)
    own_redis.process.send_signal(signal.SIGSTOP)
    replica.terminate()
    assert "Stopped" in (await finish(replica)).err.splitlines()[-1]


async def test_a_lease_that_is_granted_as_its_job_is_cancelled_is_given_back(
    store, db, monkeypatch
):
    async def answered_late(*arguments, real=store.redis.set, **options):
        await real(*arguments, **options)
        await asyncio.Event().wait()

    monkeypatch.setattr(store.redis, "set", answered_late)
    job = asyncio.create_task(store.under_lease("steps", "abcd", asyncio.Event().wait, 1))
    await eventually(lambda: db.exists(keys.lease("steps", "abcd")))
    await cancel(job)
    assert not db.exists(keys.lease("steps", "abcd"))
