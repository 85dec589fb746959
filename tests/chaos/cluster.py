"""The real processes: two of `greenroom serve`, and one of `greenroom worker`."""

import asyncio
import signal
from dataclasses import dataclass, field
from pathlib import Path

from tests.chaos.story import CutShort, until
from tests.support import KEY, free_port

LEASE = 3


@dataclass
class Process:
    name: str
    command: str
    log: Path
    env: dict
    ports: list = field(default_factory=list)
    pid: int | None = None  # None while we are ending it
    log_start: int = 0
    is_old: bool = False  # whether it runs the release that is being replaced
    http_port: int = 0

    @property
    def said(self):
        with self.log.open() as log:
            log.seek(self.log_start)
            return log.read()

    def has_said(self, *lines):
        said = self.said
        return all(f'"{line}' in said for line in lines)

    @property
    def is_ready(self):
        connected = ["Connected to Slack", "Connected to Discord"] * (self.command == "serve")
        return self.has_said("Started", *connected)


class Cluster:
    def __init__(self, path, nursery, redis, old_program):
        self.redis, self.processes = redis, []
        self.is_whole = False  # whether each `serve` is known to be listening
        self.is_upgraded = asyncio.Event()
        self._path, self._nursery, self._old_program = path, nursery, old_program

    async def open(self, model, chats):
        await self.redis.open()
        for name in ("serve-1", "serve-2", "worker"):
            env = {
                "HOME": str(self._path),
                "OPENAI_BASE_URL": model.url,
                "OPENAI_API_KEY": f"{KEY}-{name}",
                "GREENROOM_MODEL": "test-model",
                "GREENROOM_LEASE_SECONDS": str(LEASE),
                "GREENROOM_EDITS_A_MINUTE": "100000",  # the double sets no such limit here
                "GREENROOM_WEBHOOK_TOKEN": KEY,
                "REDIS_URL": self.redis.url,
            }
            process = Process(name, name.partition("-")[0], self._path / f"{name}.log", env)
            for chat in chats if process.command == "serve" else ():
                port, variables = await chat.door()
                process.ports.append(port)
                env |= variables
            process.is_old = bool(self._old_program)
            self.start(process)
            self.processes.append(process)

    def process(self, sign):
        """By its key for the model, its port at a platform, or its process's id."""
        for each in self.processes:
            if sign in (each.env["OPENAI_API_KEY"], *each.ports, each.pid):
                return each

    def start(self, process):
        process.log.touch()
        process.log_start = process.log.stat().st_size
        command, env = [self._old_program, process.command], process.env
        if not process.is_old:
            command[0], process.http_port = "greenroom", free_port()
            env |= {"GREENROOM_HTTP_HOST": "127.0.0.1"}
            env |= {"GREENROOM_HTTP_PORT": str(process.http_port)}
        process.pid = self._nursery.start(command, self._path, env, process.log)

    async def upgrade(self):
        """One process after another. The rest may stop by themselves, once the format is raised."""
        self.is_whole = False
        for process in self.processes:
            if process.is_old:
                process.is_old = False
                await self.end(process, signal.SIGTERM)
                self.start(process)
            await until(lambda process=process: process.is_ready)

    async def ready(self):
        await until(lambda: all(process.is_ready for process in self.processes))
        self.is_whole = True

    def signal(self, process, number):
        self._nursery.signal(process.pid, number)

    async def end(self, process, number):
        pid, process.pid = process.pid, None
        self._nursery.signal(pid, number)
        await until(lambda: self._nursery.status(pid) is not None)

    def supervise(self):
        """A process refuses to start while Redis is away. Nothing else may end one."""
        for process in self.processes:
            if process.pid and (status := self._nursery.status(process.pid)) is not None:
                if process.is_old and "Upgrade Greenroom" in process.said:
                    process.is_old = False
                elif not process.has_said("Redis can't be used"):
                    raise CutShort(f"{process.name} ended by itself, with status {status}")
                self.start(process)
