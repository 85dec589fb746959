"""The program that is sent into an operator's sandbox. Any Python from 3.8 on can run it.

It unpacks the files, runs the code under limits, and prints the outcome as one line of JSON.
"""

from __future__ import annotations

import ast
import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

PROGRAM = ".program.py"
LARGEST_FILE = 200_000_000


def main(job: dict[str, Any]) -> None:
    if any(map(os.path.exists, job["must_not_see"])):
        return print("\n" + json.dumps({"sees_host": True}))
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as output:
        folder = Path(name)
        given = {name: base64.b64decode(content) for name, content in job["files"].items()}
        for name, content in {**given, PROGRAM: _showing_last_value(job["code"])}.items():
            (folder / name).write_bytes(content)
        status = _run(folder, output, job["seconds"], job["megabytes"] * 10**6)
        outcome = {"status": status, **_ends(output, job["half"])}
        print("\n" + json.dumps({**outcome, **_changes(folder, given, job["bytes"])}))


def _showing_last_value(code: str) -> bytes:
    """The program prints the value of its last expression, as it does in Monty."""
    try:
        last = ast.parse(code).body[-1]
    except (SyntaxError, ValueError, RecursionError, MemoryError, IndexError):
        return code.encode()  # running it says what is wrong
    lines = code.encode().splitlines(keepends=True)
    if isinstance(last, ast.Expr) and last.end_lineno:
        line, at = last.end_lineno - 1, last.end_col_offset
        lines[line] = lines[line][:at] + b"))" + lines[line][at:]
        line, at = last.lineno - 1, last.col_offset
        lines[line] = lines[line][:at] + b'__import__("sys").displayhook((' + lines[line][at:]
    return b"".join(lines)


def _run(folder: Path, output: IO[bytes], seconds: float, memory: int) -> int | None:
    """The exit status, or None if the time ran out."""

    def limit() -> None:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))

    # A thread for each core would take more memory than the limit.
    env = {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1", **os.environ}
    try:
        return subprocess.run(
            [sys.executable, "-B", "-u", PROGRAM],
            cwd=folder,
            env={"HOME": tempfile.gettempdir(), **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            timeout=seconds,
            preexec_fn=limit,
        ).returncode
    except subprocess.TimeoutExpired:
        return None


def _ends(output: IO[bytes], half: int) -> dict[str, Any]:
    length = output.seek(0, os.SEEK_END)
    output.seek(0)
    start = output.read(half if length > 2 * half else length)
    output.seek(max(length - half, len(start)))
    end = output.read(half)
    texts = {"start": start.decode(errors="replace"), "end": end.decode(errors="replace")}
    return {**texts, "missing": length - len(start) - len(end)}


def _changes(folder: Path, given: dict[str, bytes], room: int) -> dict[str, Any]:
    changed, too_large = {}, []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if not path.is_file() or path.is_symlink() or any(p.startswith(".") for p in parts):
            continue
        name, size = "_".join(parts), path.stat().st_size
        if name in given and size == len(given[name]) and path.read_bytes() == given[name]:
            continue
        if size > room:
            too_large.append(name)
        else:
            changed[name], room = base64.b64encode(path.read_bytes()).decode(), room - size
    deleted = [name for name in given if not (folder / name).exists()]
    return {"changed": changed, "too_large": too_large, "deleted": deleted}
