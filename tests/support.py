"""A project folder, and the real `greenroom` run in it."""

import asyncio
import inspect
import json
import os
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import adapters  # noqa: F401  # registers the platforms
from bot.app import App
from bot.meeting import commands as c
from bot.meeting.values import NO_POLICY
from bot.project import Project

KEY = "sk-test-0123456789abcdefghij"
OPS = Path(__file__).parent / "doubles" / "ops.py"
LEASE = 4  # in processes of their own, which tests kill
# For exact bills. On a busy machine a short lease can lapse, and its call is charged in full.
LONG_LEASE = {"GREENROOM_LEASE_SECONDS": "60"}
PATIENCE = int(os.environ.get("PATIENCE", 60))  # only a failing test waits this long


async def eventually(look):
    """Waits until `look()` gives something, and returns that."""
    deadline = asyncio.get_running_loop().time() + PATIENCE
    while True:
        found = look()
        if found := await found if inspect.isawaitable(found) else found:
            return found
        assert asyncio.get_running_loop().time() < deadline, inspect.getsource(look)
        await asyncio.sleep(0.02)


def app_on(project, store):
    """An app that shares a store which is open already."""
    app = App(project)
    app.store = store
    return app


def respond(code, number, by, policy=NO_POLICY, groups=(), **fields):
    return c.Respond(code, number, c.Responder(by, policy, groups), fields)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def role(name, **more):
    return {"name": name, "system_prompt": f"You know what {name} knows.", **more}


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def turns(self):
        return [(x["sender"], x["content"]) for x in self.lines if x["type"] == "message"]

    @property
    def ending(self):
        return self.lines[-1]


class Folder:
    def __init__(self, path, env):
        self.path = path
        self.env = env
        self.processes = []
        self._config = {}

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def config(self, **keys):
        self._config |= keys
        self.write("greenroom.yaml", self._config)

    def space(self, name="duo", *, rounds=1, tools=(), limits=None, **keys):
        """Ada and Bob, with no minutes unless they are asked for. Only Ada has the tools."""
        roles = [role("Ada", tools=list(tools)), role("Bob")]
        limits = {"rounds": rounds, **(limits or {})}
        space = {"name": name, "roles": roles, "minutes": False, "limits": limits, **keys}
        self.write(f"spaces/{name}.yaml", space)

    def ops(self, **keys):
        reads = ["service_status", "echo", "whoami", "crash"]
        server = {"command": sys.executable, "args": [str(OPS)], "read_only": reads, **keys}
        self.config(mcp_servers={"ops": server})

    async def remote_ops(self, path="mcp", script=OPS):
        """Starts that server on loopback, at `mcp` or `sse`, and returns its URL."""
        port = free_port()
        await self.start(str(script), str(port), path, command=[sys.executable])

        async def listening():
            try:
                (await asyncio.open_connection("127.0.0.1", port))[1].close()
            except OSError:
                return False
            return True

        await eventually(listening)
        return f"http://127.0.0.1:{port}/{path}"

    @property
    def writes(self):
        file = self.path / "writes.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def project(self):
        return Project({**self.env, "GREENROOM_CONFIG": str(self.path)})

    async def start(self, *arguments, command=(sys.executable, "-Pm", "adapters.cli"), **streams):
        pipe = asyncio.subprocess.PIPE
        streams = {"stdin": asyncio.subprocess.DEVNULL, "stdout": pipe, "stderr": pipe} | streams
        env = {"PATH": os.environ["PATH"], "HOME": str(self.path), "USER": "kim"}
        env |= {"GREENROOM_LEASE_SECONDS": str(LEASE), **self.env}
        process = await asyncio.create_subprocess_exec(
            *command, *arguments, cwd=self.path, env=env, **streams
        )
        self.processes.append(process)
        return process

    async def cli(self, *arguments, **options):
        return await finish(await self.start(*arguments, **options))

    async def end_processes(self):
        for process in self.processes:
            if process.returncode is None:
                process.kill()
            await process.wait()


async def finish(process):
    out, err = await asyncio.wait_for(process.communicate(), PATIENCE)
    assert b"Traceback" not in err, err.decode()
    return Finished(process.returncode, out.decode(), err.decode())
