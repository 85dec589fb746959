"""Tasks and logs, in a real Redis."""

import asyncio
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest
import redis

from bot.cancellation import cancel
from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting.values import TERMINAL, Place
from bot.meeting_setup import plan
from bot.storage import keys, replication
from bot.storage.embedded_redis import embedded_redis
from bot.storage.replication import HAD_REPLICA
from bot.storage.store import open_store
from bot.worker import queues
from bot.worker.queues import Queue
from tests.support import eventually, free_port, role
from tests.worker.conftest import KIM


async def test_of_racing_processes_one_wins_and_the_other_decides_again(folder, convene):
    log = await convene()
    async with open_store(folder.project()) as other:
        stale = await other.log(log.id)
        await log.submit(c.Reply(KIM, "Hello."), once="m1")
        assert await stale.submit(c.Reply(KIM, "Hello."), once="m1") == []
        await log.submit(c.Stop(KIM))
        with pytest.raises(RefusedError, match="already ended"):
            await stale.submit(c.Pause(KIM))
        assert stale.state == log.state


async def test_a_task_keeps_its_meetings_apart_and_takes_edits_for_the_next(folder, store, convene):
    variables = {"budget": {"type": "number", "default": 5}}
    folder.space(shared_variables=variables)
    first = await convene(assignments=["budget=9"], cast=["bob"])
    folder.space(shared_variables=variables, roles=[role("Cy")])
    second = await convene()

    [task] = await store.tasks()
    assert await store.conversations(task) == [task.default_conversation, second.id]
    assert (task.defaults, [agent.name for agent in task.agents]) == ({"budget": 5}, ["Cy"])
    assert (first.state.space.cast, first.state.start.variables) == (["Bob"], {"budget": 9})
    assert (second.state.space.cast, second.state.start.variables) == (["Cy"], {"budget": 5})


async def test_a_newer_format_is_refused(store, db):
    db.xadd(keys.log("abc"), {"json": '{"v": 99, "what": "?"}'}, id="0-1")
    with pytest.raises(UserError, match="Upgrade Greenroom"):
        await store.log("abc")


async def test_a_write_waits_for_replicas(folder, tmp_path):
    port = str(free_port())
    common = ["--bind", "127.0.0.1", "--save", "", "--repl-diskless-sync-delay", "0"]
    server = [shutil.which("redis-server") or pytest.skip("no redis-server"), *common]
    await folder.start("--port", port, command=server)
    replica = await folder.start(
        "--port", str(free_port()), "--replicaof", "127.0.0.1", port, command=server
    )
    folder.env["REDIS_URL"] = f"redis://127.0.0.1:{port}"
    while b"Finished with success" not in await replica.stdout.readline():
        assert replica.returncode is None
    async with open_store(folder.project()) as store:
        folder.space()
        project = folder.project()
        log = await plan(project, project.spaces.get("duo"), Place(TERMINAL), KIM, "Hi").open(store)

        async def is_confirmed():
            return not await replication.confirm(store, log) and await store.redis.get(HAD_REPLICA)

        await eventually(is_confirmed)
        replica.send_signal(signal.SIGSTOP)
        assert await replication.confirm(store, log) == replication.LAGGING


def client(url):
    return redis.Redis.from_url(url, decode_responses=True)


async def test_the_embedded_redis_is_shared_and_lives_until_its_last_client_leaves(tmp_path):
    data = tmp_path / ("deep" * 40)
    with embedded_redis(data) as url:
        with embedded_redis(data) as same:
            assert same == url
        assert client(url).config_get("port", "appendfsync") == {
            "port": "0",
            "appendfsync": "always",
        }
        client(url).set("kept", "yes")
    await eventually(lambda: not Path(url.removeprefix("unix://")).exists())
    with embedded_redis(data) as url:
        assert client(url).get("kept") == "yes"


async def test_a_killed_embedded_redis_comes_back_with_its_data(tmp_path):
    with embedded_redis(tmp_path) as url:
        client(url).set("kept", "yes")
        os.kill(client(url).info()["process_id"], signal.SIGKILL)

        def back():
            try:
                return client(url).get("kept")
            except redis.ConnectionError:
                return None

        assert await eventually(back) == "yes"


async def test_data_moves_between_the_wheels_server_and_the_systems(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        with embedded_redis(tmp_path) as url:
            assert "valkey_version" in client(url).info()
            client(url).xadd("log", {"a": "b"}, id="0-1")
            client(url).bgrewriteaof()
            await eventually(lambda: not client(url).info()["aof_rewrite_in_progress"])

    def has_stopped():
        with suppress(redis.ConnectionError):
            return not client(url).ping()
        return True

    await eventually(has_stopped)
    with embedded_redis(tmp_path) as url:
        assert client(url).xrange("log") == [("0-1", {"a": "b"})]


async def test_a_process_wakes_a_queue_that_only_another_one_works_on(folder, store, monkeypatch):
    monkeypatch.setattr(queues, "SWEEP_SECONDS", 3600)
    folder.space()
    project, delivered = folder.project(), asyncio.Event()

    async def deliver(log):
        delivered.set()
        return log.length

    async with open_store(project) as other:
        other.lease_seconds = 4 * 3600
        working = asyncio.create_task((theirs := Queue(other, "discord", deliver)).work())
        await (await theirs.listener.send_probe()).wait()
        await plan(project, project.spaces.get("duo"), Place("discord", "1", "2"), KIM, "Hi").open(
            store
        )
        await eventually(delivered.is_set)
        await cancel(working)
    assert await store.redis.scard(keys.due("steps")) == 1
