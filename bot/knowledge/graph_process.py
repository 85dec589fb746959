"""Runs a graph library in a child process, which has no keys and asks us for each model call.

There it can't block our event loop. It also can't ignore or retry a refused call, because we end
the process.
"""

import asyncio
import importlib.util
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.errors import UserError
from bot.project import Project
from bot.project.config.field_types import expand
from bot.project.config.knowledge import KnowledgeEntry
from bot.text import shorten

if TYPE_CHECKING:
    from bot.knowledge.model_calls import GraphCalls

Progress = Callable[[int, int], None]  # how much is done, and of how much

MODULES = {"lightrag": "lightrag", "graphiti": "graphiti_core", "graphrag": "graphrag"}
# Its Python may not have Greenroom, so the folder `libraries` is run as a package by itself.
START = "import sys; sys.path.append(sys.argv[1]); from libraries.main import main; main()"
INHERITED = ("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT")
LONGEST_LINE = 1 << 30
SILENT_SECONDS = 600


def python_for(project: Project, entry: KnowledgeEntry) -> str:
    """Return the Python that runs the base's library, or raise `UserError` if there is none."""
    if not entry.python:
        if not importlib.util.find_spec(MODULES[entry.type]):
            raise _missing(entry)
        return sys.executable
    path = project.folder / Path(expand(entry.python, project.environment)).expanduser()
    if not shutil.which(path):
        fix = _install_hint(entry)
        raise UserError(f"The base's 'python' names {path}, which is not a program. {fix}")
    return str(path)


class GraphProcess:
    """A graph library's process, and the temporary `folder` that holds its files."""

    def __init__(self, python: str, entry: KnowledgeEntry) -> None:
        self._python = python
        self._entry = entry
        self._scratch = tempfile.TemporaryDirectory(prefix="greenroom-")
        self._process: asyncio.subprocess.Process | None = None
        self.folder = Path(self._scratch.name, "graph")
        self.folder.mkdir()

    async def start(self) -> None:
        """Start the process, with only a few harmless environment variables."""
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self._process = await asyncio.create_subprocess_exec(
            *(self._python, "-P", "-c", START, Path(__file__).parent, self._entry.type),
            cwd=self.folder,
            env={**inherited, "TMPDIR": self._scratch.name},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            limit=LONGEST_LINE,
            start_new_session=True,  # Ctrl-C is for us to handle
        )

    async def do(
        self, order: str, calls: "GraphCalls", progress: Progress = lambda *_: None, **given: object
    ) -> Any:
        """Send a command, make the model calls that the library asks for, and return its result.

        After an error or a cancellation, the process can only be closed.
        """
        serving: set[asyncio.Task[None]] = set()
        failures: list[Exception] = []

        async def serve(number: int, kind: str, request: dict[str, Any]) -> None:
            try:
                call = calls.embed if kind == "embed" else calls.complete
                self._send(reply=number, value=await call(**request))
            except Exception as error:
                failures.append(error)
                await self.stop()
            finally:
                serving.discard(asyncio.current_task())

        self._send(order=order, given=given)
        try:
            while "done" not in (message := await self._receive(serving)):
                if "ask" in message:
                    serving.add(asyncio.create_task(serve(*message["ask"])))
                elif "progress" in message:
                    progress(*message["progress"])
                else:
                    break
            await asyncio.gather(*serving)  # let paid calls finish, so that they are cached
        except BaseException:
            for task in serving:
                task.cancel()
            await asyncio.gather(*serving, return_exceptions=True)
            raise
        if failures:
            raise failures[0]
        if "missing" in message:
            raise _missing(self._entry, message["missing"])
        if "failed" in message:
            cause = shorten(message["failed"], 300)
            raise UserError(f"The library {self._entry.type} failed: {cause}")
        return message["done"]

    async def stop(self) -> None:
        """Kill the process, but keep its files."""
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()

    async def close(self) -> None:
        """Kill the process and delete its files."""
        await self.stop()
        await asyncio.to_thread(self._scratch.cleanup)

    def _send(self, **message: object) -> None:
        assert self._process
        if self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _receive(self, serving: set[asyncio.Task[None]]) -> Any:
        assert self._process
        while self._process.stdout:
            try:
                async with asyncio.timeout(SILENT_SECONDS):
                    line = await self._process.stdout.readline()
            except TimeoutError:
                if not serving:
                    return {"failed": f"it was silent for {SILENT_SECONDS} seconds."}
            else:
                if line.endswith(b"\n"):
                    return json.loads(line)
                return {"failed": f"it ended with status {await self._process.wait()}."}


def _missing(entry: KnowledgeEntry, module: str = "") -> UserError:
    module, fix = module or MODULES[entry.type], _install_hint(entry)
    return UserError(f"The type {entry.type} needs '{module}', which is not installed. {fix}")


def _install_hint(entry: KnowledgeEntry) -> str:
    if entry.python:
        return f"Install {entry.type} in that Python's environment, as docs/knowledge.md says."
    return f"In Greenroom's folder, use 'pip install \".[{entry.type}]\"'."
