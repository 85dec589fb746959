"""Runs code through the operator's sandbox command. No folder of the host is shared with it."""

import asyncio
import base64
import json
import os
import signal
from asyncio.subprocess import PIPE
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files

from pydantic import Base64Bytes, BaseModel, ValidationError

from bot.errors import UserError
from bot.project import Project
from bot.text import shorten

RETURNED_BYTES = 25_000_000  # of all new files together
START_SECONDS = 30  # on top of the code's own time
HALF = 10_000  # bytes that are kept of the output's start, and of its end
# What the command itself needs. No key of ours is passed on.
PASSED_ON = ("PATH", "HOME", "XDG_RUNTIME_DIR", "DOCKER_", "CONTAINER_HOST")


class Run(BaseModel):
    """What the sandbox reports. The code can forge it, so nothing in it is trusted."""

    sees_host: bool = False
    status: int | None = None  # None: its time ran out
    start: str = ""
    end: str = ""
    missing: int = 0
    changed: dict[str, Base64Bytes] = {}
    too_large: list[str] = []
    deleted: list[str] = []


async def run_in_sandbox(project: Project, code: str, given: Mapping[str, bytes]) -> Run:
    """Runs the code among these files. Raises `UserError` if the sandbox does not work."""
    config = project.config.code_executor
    program = await asyncio.to_thread(_program, project, code, given)
    env = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    try:
        process = await asyncio.create_subprocess_exec(
            *config.command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=env,
            cwd=project.folder,
            start_new_session=True,
        )
    except OSError as error:
        raise _broken(f"'{config.command[0]}' can't be started: {error.strerror}") from None
    try:
        async with asyncio.timeout(config.timeout_seconds + START_SECONDS):
            _, printed, errors = await asyncio.gather(
                _send(process.stdin, program),
                _last(process.stdout, 2 * RETURNED_BYTES),
                _last(process.stderr, 2000),
            )
            await process.wait()
    except TimeoutError:
        return Run()
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    return await asyncio.to_thread(_report, printed, errors)


def _program(project: Project, code: str, given: Mapping[str, bytes]) -> bytes:
    config = project.config.code_executor
    job = {
        "code": code,
        "files": {name: base64.b64encode(content).decode() for name, content in given.items()},
        "must_not_see": [
            str(project.config_file.path.resolve()),
            str(project.folder.resolve() / ".env"),
        ],
        "seconds": config.timeout_seconds,
        "megabytes": config.memory_megabytes,
        "bytes": RETURNED_BYTES,
        "half": HALF,
    }
    runner = files("bot.tools.built_in").joinpath("sandbox_runner.py").read_text("utf-8")
    return f"{runner}\nmain(json.loads({json.dumps(job)!r}))\n".encode()


async def _send(stream: asyncio.StreamWriter | None, content: bytes) -> None:
    assert stream
    with suppress(ConnectionError):  # it has ended, and its errors say why
        stream.write(content)
        await stream.drain()
        stream.close()


async def _last(stream: asyncio.StreamReader | None, most: int) -> bytes:
    assert stream
    kept = bytearray()
    while chunk := await stream.read(2**20):
        kept += chunk
        del kept[:-most]
    return bytes(kept)


def _report(printed: bytes, errors: bytes) -> Run:
    try:
        run = Run.model_validate_json(printed.rstrip().rpartition(b"\n")[2])
    except ValidationError:
        said = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise _broken(shorten(said, 300) or "it gave no answer") from None
    if run.sees_host:
        raise _broken("it can see the project's own files, so no code was run")
    return run


def _broken(why: str) -> UserError:
    fix = "Check 'code_executor: command' in greenroom.yaml."
    return UserError(f"The sandbox does not work: {why.rstrip('.')}. {fix}")
