"""`greenroom` on a real pseudo-terminal."""

import asyncio
import os
import re
from contextlib import asynccontextmanager, suppress

from tests.support import eventually


class Terminal:
    def __init__(self, side):
        self.side, self.raw, self._read_to = side, b"", 0

    def read(self):
        with suppress(OSError):
            self.raw += os.read(self.side, 65536)

    @property
    def text(self):
        return re.sub(r"\x1b\[[\d;?]*\w", "", self.raw.decode(errors="replace"))

    async def expect(self, text):
        await eventually(lambda: text in self.text[self._read_to :])
        self._read_to = self.text.index(text, self._read_to) + len(text)

    async def answer(self, question, line):
        await self.expect(question)
        os.write(self.side, f"{line}\n".encode())


@asynccontextmanager
async def terminal(folder, *arguments):
    ours, theirs = os.openpty()
    folder.env["TERM"] = "xterm"
    screen = Terminal(ours)
    screen.process = await folder.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    asyncio.get_running_loop().add_reader(ours, screen.read)
    try:
        yield screen
    finally:
        asyncio.get_running_loop().remove_reader(ours)
        os.close(ours)
        os.close(theirs)
