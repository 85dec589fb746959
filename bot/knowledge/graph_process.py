"""A graph library in a process of its own, which has no keys and asks us for each model call.

There it can't block our event loop, and can't swallow or retry a refusal: we end it instead.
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
    if not entry.python:
        if not importlib.util.find_spec(MODULES[entry.type]):
            raise _missing(entry)
        return sys.executable
    path = project.folder / Path(expand(entry.python, project.environment)).expanduser()
    if not shutil.which(path):
        raise UserError(f"The base's 'python' names {path}, which is no program. {_cure(entry)}")
    return str(path)


class GraphProcess:
    """Its files are in `folder`, which goes when it is closed."""

    def __init__(self, python: str, entry: KnowledgeEntry) -> None:
        self._python = python
        self._entry = entry
        self._scratch = tempfile.TemporaryDirectory(prefix="greenroom-")
        self._process: asyncio.subprocess.Process | None = None
        self.folder = Path(self._scratch.name, "graph")
        self.folder.mkdir()

    async def start(self) -> None:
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
        """After an error or a cancellation, the library is fit only to be closed."""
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
            while "done" not in (said := await self._heard(serving)):
                if "ask" in said:
                    serving.add(asyncio.create_task(serve(*said["ask"])))
                elif "progress" in said:
                    progress(*said["progress"])
                else:
                    break
            await asyncio.gather(*serving)  # what is paid for is seen to its end, and kept
        except BaseException:
            for task in serving:
                task.cancel()
            await asyncio.gather(*serving, return_exceptions=True)
            raise
        if failures:
            raise failures[0]
        if "missing" in said:
            raise _missing(self._entry, said["missing"])
        if "failed" in said:
            raise UserError(
                f"The library {self._entry.type} failed: {shorten(said['failed'], 300)}"
            )
        return said["done"]

    async def stop(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()

    async def close(self) -> None:
        await self.stop()
        await asyncio.to_thread(self._scratch.cleanup)

    def _send(self, **message: object) -> None:
        assert self._process
        if self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _heard(self, serving: set[asyncio.Task[None]]) -> Any:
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
    lacks = module or MODULES[entry.type]
    return UserError(
        f"The type {entry.type} needs '{lacks}', which is not installed. {_cure(entry)}"
    )


def _cure(entry: KnowledgeEntry) -> str:
    if entry.python:
        return f"Install {entry.type} in that Python's environment, as docs/knowledge.md says."
    return f"In Greenroom's folder, use 'pip install \".[{entry.type}]\"'."
