"""Gives a document's text or its sections. Each is parsed once, in a process of its own."""

import asyncio
import hashlib
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath

from cachetools import LRUCache
from pydantic_core import from_json

from bot.documents.child import TOO_LARGE
from bot.documents.formats import PDF_START, Format, format_of
from bot.documents.outline import Outline, Section, joined
from bot.documents.plain_text import decoded
from bot.errors import UserError

CPU_SECONDS, MEGABYTES = 60, 1000  # for one document
AT_ONCE = 3
CACHED_CHARACTERS = 50_000_000

_Parsed = list[Section] | str  # a string says why there are no sections


class UnreadableError(UserError):
    """A document can't be read. `why` gives the cause and the cure, without the file's name."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"Can't read '{name}': {why}")
        self.why = why


async def text_of(name: str, content: bytes, kind: Format | None = None) -> str:
    """A document's text. Plain text and code come as they are. Raises `UnreadableError`."""
    if _format(name, content, kind) in ("text", "code"):
        return _decoded(name, content)
    return joined(await sections_of(name, content, kind))


async def sections_of(name: str, content: bytes, kind: Format | None = None) -> list[Section]:
    """A document's sections. By default its name gives its format. Raises `UnreadableError`."""
    if (kind := _format(name, content, kind)) == "text":
        await asyncio.to_thread((outline := Outline()).add_markdown, _decoded(name, content))
        return outline.sections()
    if not content:
        raise UnreadableError(name, "it is empty. Save it again.")
    parsed = await _parser(asyncio.get_running_loop()).parse(kind, name, content)
    if isinstance(parsed, str):
        raise UnreadableError(name, parsed)
    return parsed


def _format(name: str, content: bytes, kind: Format | None) -> Format:
    return "pdf" if content.startswith(PDF_START) else kind or format_of(name)


def _decoded(name: str, content: bytes) -> str:
    try:
        return decoded(content)
    except UserError as why:
        raise UnreadableError(name, str(why)) from None


class _Parser:
    """Runs the child processes, and keeps their latest answers."""

    def __init__(self) -> None:
        self._semaphore = asyncio.Semaphore(AT_ONCE)
        self._running: dict[object, asyncio.Task[_Parsed]] = {}
        self._done: LRUCache[object, _Parsed] = LRUCache(CACHED_CHARACTERS, getsizeof=_size)

    async def parse(self, kind: Format, name: str, content: bytes) -> _Parsed:
        """Callers share one parse, which goes on even if they are cancelled."""
        name = f"file{PurePosixPath(name).suffix[:20].lower()}".replace("\0", "")
        key = kind, name, (await asyncio.to_thread(hashlib.sha256, content)).digest()
        if key in self._done:
            return self._done[key]
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._parse(key, kind, name, content))
        return await asyncio.shield(self._running[key])

    async def _parse(self, key: object, kind: Format, name: str, content: bytes) -> _Parsed:
        try:
            async with self._semaphore:
                parsed = await _in_child(kind, name, content)
            if parsed is None:
                return "the process that read it was stopped. Try again."
            with suppress(ValueError):  # it is larger than the cache
                self._done[key] = parsed
            return parsed
        finally:
            del self._running[key]


@lru_cache(maxsize=1)
def _parser(loop: asyncio.AbstractEventLoop) -> _Parser:
    return _Parser()


def _size(parsed: _Parsed) -> int:
    return 10_000 + (0 if isinstance(parsed, str) else sum(len(s.text) + 200 for s in parsed))


async def _in_child(kind: Format, name: str, content: bytes) -> _Parsed | None:
    """None if the child ended for a reason that is not in the document."""
    # -P keeps files in the user's working directory from shadowing modules.
    command = ["-P", "-m", "bot.documents.child", kind, name, str(CPU_SECONDS), str(MEGABYTES)]
    child = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        printed, _ = await child.communicate(content)
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode == 0:
        answer = from_json(printed)
        return answer if isinstance(answer, str) else [Section(*each) for each in answer]
    assert child.returncode
    if sys.platform != "win32" and -child.returncode == signal.SIGXCPU:
        return f"it takes over {CPU_SECONDS} seconds. Split it into parts."
    # Native code aborts or crashes when it is refused memory.
    return TOO_LARGE if -child.returncode in (signal.SIGABRT, signal.SIGSEGV) else None
