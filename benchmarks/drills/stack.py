"""The processes of one drill: the service, Prometheus, Alertmanager, Redis and Greenroom."""

import asyncio
import os
import re
import shutil
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path

from ruamel.yaml import YAML

from bot.app import App, conversations
from bot.meeting.state import State
from bot.project import Project
from bot.storage.embedded_redis import embedded_redis
from tests.doubles.slack import Slack

EXAMPLE = Path(__file__).parents[2] / "examples" / "on-call"
GREENROOM = (sys.executable, "-Pm", "adapters.cli")
TOKEN = "a-token-for-the-drill"
SERVICE, WEBHOOK, PROMETHEUS, ALERTMANAGER = PORTS = ("8900", "8080", "9090", "9093")
# With these, a drill would reach the user's own workspace or data.
NOT_INHERITED = ("SLACK_", "DISCORD_", "REDIS_", "GREENROOM_")
STOP_SECONDS = 10


class DrillError(Exception):
    """A drill could not be played, so there is no score."""


def programs() -> tuple[str, str]:
    """The paths of Prometheus and Alertmanager. Raises `DrillError` if one is missing."""
    prometheus = shutil.which("prometheus")
    alertmanager = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
    if not (prometheus and alertmanager):
        raise DrillError("Drills need the packages prometheus and prometheus-alertmanager.")
    return prometheus, alertmanager


class Stack:
    """A copy of the example in `folder`, on free loopback ports, for this Slack and approver."""

    def __init__(self, folder: Path, slack: Slack, approver: str) -> None:
        self._folder = folder
        self._reader: App | None = None
        self._processes: dict[str, asyncio.subprocess.Process] = {}
        self._ports = _free_ports()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        no_proxy = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
        self._env = inherited | slack.env | {"NO_PROXY": no_proxy, "no_proxy": no_proxy}
        self._env |= {
            "GREENROOM_DATA_DIR": str(folder / "data"),
            "GREENROOM_HTTP_HOST": "127.0.0.1",
            "GREENROOM_HTTP_PORT": self._ports[WEBHOOK],
            "GREENROOM_WEBHOOK_TOKEN": TOKEN,
        }
        shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        for file in (folder / "monitoring").iterdir():
            address = rf"(?<=127\.0\.0\.1:)({'|'.join(PORTS)})"
            file.write_text(re.sub(address, lambda port: self._ports[port[0]], file.read_text()))
        self._configure(f"slack:{slack.channel}", f"slack:{approver}")

    @asynccontextmanager
    async def running(self, fault: str, model: str) -> AsyncIterator[None]:
        """Runs every process, and ends them all on the way out."""
        prometheus, alertmanager = programs()
        commands = {
            "greenroom": (*GREENROOM, "serve", "--model", model),
            "service": (sys.executable, "service.py", self._ports[SERVICE], fault),
            "alertmanager": (
                alertmanager,
                "--config.file=monitoring/alertmanager.yml",
                "--storage.path=alertmanager-data",
                f"--web.listen-address=127.0.0.1:{self._ports[ALERTMANAGER]}",
                f"--web.external-url=http://127.0.0.1:{self._ports[ALERTMANAGER]}",
                "--cluster.listen-address=",
            ),
            "prometheus": (
                prometheus,
                "--config.file=monitoring/prometheus.yml",
                "--storage.tsdb.path=prometheus-data",
                f"--web.listen-address=127.0.0.1:{self._ports[PROMETHEUS]}",
                f"--web.external-url=http://127.0.0.1:{self._ports[PROMETHEUS]}",
            ),
        }
        async with _redis(self._folder / "data") as url, AsyncExitStack() as started:
            for name, command in commands.items():
                self._processes[name] = await self._start(name, command)
                started.push_async_callback(_end, self._processes[name])
            reader = App(Project({"GREENROOM_CONFIG": str(self._folder), "REDIS_URL": url}))
            self._reader = await started.enter_async_context(reader.open(read_only=True))
            yield

    async def meeting(self) -> State:
        """The first incident's meeting, as its log has it now."""
        first, *_ = [log async for log in conversations.every_log(self._reader)]
        await first.refresh()
        return first.state

    def check(self) -> None:
        """Raises `DrillError`, with the end of its log, if a process has ended."""
        for name, process in self._processes.items():
            if process.returncode is not None:
                raise DrillError(
                    f"{name} ended with status {process.returncode}:\n{self.log(name)}"
                )

    def log(self, name: str) -> str:
        """The last lines of a process's output."""
        return "\n".join((self._folder / f"{name}.log").read_text().splitlines()[-5:])

    async def _start(self, name: str, command: tuple[str, ...]) -> asyncio.subprocess.Process:
        with (self._folder / f"{name}.log").open("w") as log:
            streams = {"stdin": asyncio.subprocess.DEVNULL, "stdout": log, "stderr": log}
            return await asyncio.create_subprocess_exec(
                *command, cwd=self._folder, env=self._env, **streams
            )

    def _configure(self, channel: str, approver: str) -> None:
        yaml, file = YAML(typ="safe"), self._folder / "greenroom.yaml"
        config = yaml.load(file)
        ours = {"command": sys.executable, "env": {"CHECKOUT_PORT": self._ports[SERVICE]}}
        config["mcp_servers"]["ops"] |= ours
        config["approvals"]["approvers"] = [approver]
        for route in config["alerts"]["routes"]:
            route |= {"channel": channel, "responders": [approver]}
        yaml.dump(config, file)


def _free_ports() -> dict[str, str]:
    """A free port in place of each of the example's. All are held at once, so they differ."""
    with ExitStack() as held:
        found = {port: held.enter_context(socket.create_server(("127.0.0.1", 0))) for port in PORTS}
        return {port: str(listener.getsockname()[1]) for port, listener in found.items()}


@asynccontextmanager
async def _redis(folder: Path) -> AsyncIterator[str]:
    """Keeps the embedded Redis up, and then waits until it has stopped writing to its folder."""
    with ExitStack() as client:
        url = client.enter_context(embedded_redis(folder))
        address = Path(url.removeprefix("unix://"))
        try:
            yield url
        finally:
            client.close()
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    while address.parent.exists():  # noqa: ASYNC110
                        await asyncio.sleep(0.05)


async def _end(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
    try:
        await asyncio.wait_for(process.wait(), STOP_SECONDS)
    except TimeoutError:
        process.kill()
        await process.wait()
