"""The real processes: a Redis, two of `greenroom serve` and one of `greenroom worker`."""

import signal
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import redis

from bot.storage.embedded_redis import _binary
from tests.chaos.story import CutShort, until
from tests.support import KEY

LEASE = 3
REDIS = "--port 0 --unixsocket redis.sock --appendonly yes --appendfsync always"


@dataclass
class Replica:
    name: str
    command: str
    log: Path
    env: dict
    ports: list = field(default_factory=list)
    pid: int | None = None  # None while we are ending it
    log_start: int = 0

    def has_said(self, *lines):
        with self.log.open() as log:
            log.seek(self.log_start)
            said = log.read()
        return all(f'"{line}' in said for line in lines)

    @property
    def is_ready(self):
        connected = ["Connected to Slack", "Connected to Discord"] * (self.command == "serve")
        return self.has_said("Started", *connected)


class Cluster:
    def __init__(self, path, nursery):
        self.url = f"unix://{path}/redis.sock"
        self.replicas = []
        self.is_whole = False  # whether each `serve` is known to be listening
        self._path, self._nursery = path, nursery

    async def open(self, model, chats):
        await self.start_redis()
        for name in ("serve-1", "serve-2", "worker"):
            env = {
                "HOME": str(self._path),
                "OPENAI_BASE_URL": model.url,
                "OPENAI_API_KEY": f"{KEY}-{name}",
                "GREENROOM_MODEL": "test-model",
                "GREENROOM_LEASE_SECONDS": str(LEASE),
                "GREENROOM_EDITS_A_MINUTE": "100000",  # the double sets no such limit here
                "REDIS_URL": self.url,
            }
            replica = Replica(name, name.partition("-")[0], self._path / f"{name}.log", env)
            for chat in chats if replica.command == "serve" else ():
                port, variables = await chat.door()
                replica.ports.append(port)
                env |= variables
            self.start(replica)
            self.replicas.append(replica)

    def replica(self, sign):
        """By its key for the model, its port at a platform, or its process's id."""
        for each in self.replicas:
            if sign in (each.env["OPENAI_API_KEY"], *each.ports, each.pid):
                return each

    def start(self, replica):
        replica.log.touch()
        replica.log_start = replica.log.stat().st_size
        command = ["greenroom", replica.command]
        replica.pid = self._nursery.start(command, self._path, replica.env, replica.log)

    async def ready(self):
        await until(lambda: all(replica.is_ready for replica in self.replicas))
        self.is_whole = True

    def signal(self, replica, number):
        self._nursery.signal(replica.pid, number)

    async def end(self, replica, number):
        pid, replica.pid = replica.pid, None
        await self._end(pid, number)

    def supervise(self):
        """A process refuses to start while Redis is away. Nothing else may end one."""
        for replica in self.replicas:
            if replica.pid and (status := self._nursery.status(replica.pid)) is not None:
                if not replica.has_said("Redis can't be used"):
                    raise CutShort(f"{replica.name} ended by itself, with status {status}")
                self.start(replica)

    async def start_redis(self):
        command = [_binary(), *REDIS.split(), "--save", ""]
        self._redis = self._nursery.start(command, self._path, {}, self._path / "redis.log")
        await until(lambda: self.ask(lambda db: db.ping()))

    async def kill_redis(self):
        await self._end(self._redis, signal.SIGKILL)

    def ask(self, question):
        """None while Redis is away."""
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as db:
            return question(db)

    async def _end(self, pid, number):
        self._nursery.signal(pid, number)
        await until(lambda: self._nursery.status(pid) is not None)
