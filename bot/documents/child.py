"""The child process that parses one document, under limits on CPU time and memory.

Its arguments are the format, the file's name and the two limits. It reads the file from standard
input, and prints JSON: a list of sections, or the reason why there are none.
"""

import importlib
import json
import os
import re
import sys
from pathlib import Path

from bot.errors import UserError
from bot.text import shorten, well_formed

MOST_CHARACTERS = 25_000_000
TOO_LARGE = "it is too large or complex once unpacked. Split it into parts."


def main(kind: str, name: str, cpu_seconds: str, megabytes: str) -> None:
    reader = importlib.import_module(f"bot.documents.readers.{kind}")
    memory = int(megabytes) * 10**6
    _limit(int(cpu_seconds), memory + memory // 2)
    try:
        sections = reader.read(sys.stdin.buffer.read(), name).sections()
        # A parser that is refused memory may return part of the text, and raise nothing.
        fits = _peak_memory() <= memory and sum(len(s.text) for s in sections) <= MOST_CHARACTERS
        answer = sections if fits else TOO_LARGE
    except UserError as error:
        answer = str(error)
    except (MemoryError, RecursionError):
        answer = TOO_LARGE
    except BaseException as error:  # on a damaged file, the parsers raise errors of every kind
        answer = f"it is corrupt ({shorten(str(error), 200)}). Export it again."
    sys.stdout.buffer.write(well_formed(json.dumps(answer, ensure_ascii=False)).encode())


def _limit(cpu_seconds: int, memory: int) -> None:
    if sys.platform != "win32":
        import resource

        os.nice(10)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
        if sys.platform == "linux":  # macOS does not enforce it
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def _peak_memory() -> int:
    """`getrusage` would count the parent's too."""
    status = Path("/proc/self/status").read_bytes() if sys.platform == "linux" else b""
    return 1024 * sum(map(int, re.findall(rb"VmHWM:\s*(\d+)", status)))


if __name__ == "__main__":
    main(*sys.argv[1:])
