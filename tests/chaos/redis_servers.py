"""A run's Redis: one server, or a primary and its replica under three sentinels."""

import asyncio
import signal
import time
from contextlib import suppress

import redis

from bot.storage import keys
from bot.storage.embedded_redis import _binary
from tests.chaos.story import until
from tests.support import free_port

DURABLE = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
FOLLOW_SECONDS = 15


def ask(url, question):
    """None while that server is away."""
    with suppress(redis.RedisError), redis.Redis.from_url(url, decode_responses=True) as db:
        return question(db)


class OneServer:
    FAULT = "Redis: kill -9"

    def __init__(self, path, nursery):
        self.url = self.primary = f"unix://{path}/redis.sock"
        self.pauses = []  # from each promotion to the next append, in seconds
        self._path, self._nursery = path, nursery

    def ask(self, question):
        return ask(self.primary, question)

    async def open(self):
        flags = ["--port", "0", "--unixsocket", "redis.sock", *DURABLE]
        self._pid = await self._start(self._path, self.url, flags)

    async def strike(self, seconds):
        await self._kill(self._pid)
        await asyncio.sleep(seconds)
        await self.open()

    async def _start(self, path, url, flags):
        pid = self._nursery.start([_binary(), *flags], path, {}, path / "redis.log")
        await until(lambda: ask(url, lambda db: db.ping()))
        return pid

    async def _kill(self, pid):
        self._nursery.signal(pid, signal.SIGKILL)
        await until(lambda: self._nursery.status(pid) is not None)


class Sentinels(OneServer):
    FAULT = "Redis: primary killed, and its replica promoted"

    async def open(self):
        first, second = self._ports = [free_port(), free_port()]
        self._pids = {first: await self._serve(first, *DURABLE), second: await self._follow()}
        self._sentinels = [free_port() for _ in range(3)]
        for port in self._sentinels:
            config = self._path / f"sentinel-{port}.conf"
            config.write_text(
                f"sentinel monitor main 127.0.0.1 {first} 2\n"
                "sentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 5000\n"
            )
            await self._serve(port, str(config), "--sentinel")
        self.primary = _url(first)
        self.url = f"redis+sentinel://{','.join(f'127.0.0.1:{p}' for p in self._sentinels)}/main"
        await until(self._can_fail_over)

    async def strike(self, seconds):
        await until(self._can_fail_over)
        await self._kill(self._pids[self._ports[0]])
        self._ports.reverse()
        self.primary = _url(self._ports[0])
        await until(lambda: self.ask(lambda db: db.info("replication")["role"] == "master"))
        promoted, appends = time.monotonic(), self._appends()
        await until(lambda: self._appends() > appends or self._is_idle(), 2 * FOLLOW_SECONDS)
        self.pauses.append(time.monotonic() - promoted)
        await asyncio.sleep(seconds)
        self._pids[self._ports[1]] = await self._follow()

    def _appends(self):
        return self.ask(lambda db: db.info("commandstats")).get("cmdstat_xadd", {}).get("calls", 0)

    def _is_idle(self):
        """No process has anything to append, and all three are connected."""
        listening = self.ask(lambda db: db.info("clients")["blocked_clients"])
        return listening >= 3 and not self.ask(lambda db: db.exists(keys.due("steps")))

    def _can_fail_over(self):
        def is_ready(sentinel):
            replicas = sentinel.sentinel_slaves("main")
            is_linked = [(each["flags"], each["master-link-status"]) for each in replicas]
            return is_linked == [("slave", "ok")] and len(sentinel.sentinel_sentinels("main")) == 2

        return all(ask(_url(port), is_ready) for port in self._sentinels)

    async def _follow(self):
        primary, replica = self._ports
        flags = ["--replicaof", "127.0.0.1", str(primary), "--repl-diskless-sync-delay", "0"]
        pid = await self._serve(replica, *flags, *DURABLE)
        await until(lambda: ask(_url(replica), lambda db: db.info()["master_link_status"] == "up"))
        return pid

    async def _serve(self, port, *flags):
        (path := self._path / f"redis-{port}").mkdir(exist_ok=True)
        own = ["--bind", "127.0.0.1", "--port", str(port)]
        return await self._start(path, _url(port), [*flags, *own])


def _url(port):
    return f"redis://127.0.0.1:{port}"
