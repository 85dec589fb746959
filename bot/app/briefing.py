"""Gives the agents what people showed them, as quoted material that fits the models' contexts."""

import hashlib
import itertools
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bot.app.application import App
from bot.app.attachments import ReadFile
from bot.errors import UserError
from bot.llm.tokens import IMAGE_TOKENS
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.meeting.values import CODE_EXECUTOR, Quote, Reading
from bot.meeting_setup import endpoints_for
from bot.storage import files
from bot.storage.log import Log

MOST_BYTES = 100_000  # of messages and files together
MOST_FILES = 10


@dataclass
class Briefing:
    """All that one reading has found."""

    thread: list[str] = field(default_factory=list)  # the earlier messages, with their authors
    parts: list[Quote] = field(default_factory=list)  # of the message itself, such as a table
    files: list[ReadFile] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # sentences for people and agents alike

    async def give(self, app: App, log: Log, reading: Reading) -> None:
        """Stores the files, and adds the quotes to the meeting."""
        context = _smallest_context(app, log.state)
        # A byte for each token of context fills a quarter to a half of it, in any script.
        room = min(MOST_BYTES, context or MOST_BYTES)
        images = await self._images(app, log, context)
        texts = [*self.parts, *await self._texts(app, log)]
        thread = self._fit_thread(room - min(sum(_size(each.text) for each in texts), room // 2))
        texts = self._fit(texts, room - sum(_size(each.text) for each in thread))
        hide = app.project.secrets.hide
        quotes = (Quote(hide(q.source), hide(q.text), q.image) for q in (*thread, *texts, *images))
        await log.submit(c.FinishReading(reading, tuple(quotes), tuple(map(hide, self.left_out))))

    async def _texts(self, app: App, log: Log) -> list[Quote]:
        texts = [file for file in self.files if not file.image_format]
        has_sandbox = app.project.config.code_executor.command
        readers = {"file_reader", CODE_EXECUTOR} if has_sandbox else {"file_reader"}
        if any(readers & set(role.all_tools) for role in log.state.space.roles):
            for file in texts:
                await files.keep(app.store, log.id, file.name, file.content)
        return [Quote(f"the file {file.name}", file.text) for file in texts]

    async def _images(self, app: App, log: Log, context: int | None) -> list[Quote]:
        """A picture is stored under its digest, so one that is shown again is not sent twice."""
        images, quotes = [file for file in self.files if file.image_format], list[Quote]()
        most = max(1, context // 4 // IMAGE_TOKENS) if context else MOST_FILES
        for file in images[:-most]:
            self.left_out.append(f"I left out {file.name}. The model has no room for more images.")
        for file in images[-most:]:
            name = (
                f"{files.SHOWN}{hashlib.sha256(file.content).hexdigest()[:16]}.{file.image_format}"
            )
            quote = Quote(f"the image {file.name}", "", f"{log.id}/{name}")
            if quote.image not in {*log.state.inbox.images, *(each.image for each in quotes)}:
                await files.keep(app.store, log.id, name, file.content)
                quotes.append(quote)
        return quotes

    def _fit_thread(self, room: int) -> list[Quote]:
        """Quotes as much of the thread as fits: its first message, and the latest ones."""
        lines = self.thread
        if sum(_size(line) + 1 for line in lines) > room:
            first = _cut_middle(lines[0], room // 2)
            sizes = itertools.accumulate(_size(line) + 1 for line in reversed(lines[1:]))
            kept = sum(1 for size in sizes if size <= room - _size(first))
            dropped = len(lines) - 1 - kept
            self.left_out.append(
                f"This thread is longer than the {room // 1000} kB that I read of it. I left out "
                + (f"{dropped} messages after the first." if dropped else "part of its start.")
                + " Paste what matters in a reply."
            )
            lines = [first, f"[{dropped} messages left out]", *lines[len(lines) - kept :]]
        return [Quote("the thread so far", "\n".join(lines))] if lines else []

    def _fit(self, quotes: list[Quote], room: int) -> list[Quote]:
        """Cuts texts to fit. Small ones stay whole, and large ones share the rest."""
        fitted = list(quotes)
        by_size = sorted(enumerate(quotes), key=lambda each: _size(each[1].text))
        for done, (index, quote) in enumerate(by_size):
            text = _cut_middle(quote.text, max(room, 0) // (len(quotes) - done))
            if text != quote.text:
                self.left_out.append(
                    f"I read only the start and the end of {quote.source}. Attach the part that "
                    "matters, or add it to a knowledge base."
                )
            fitted[index], room = replace(quote, text=text), room - _size(text)
        return fitted


def _smallest_context(app: App, state: State) -> int | None:
    with suppress(UserError):
        contexts = (each.context_tokens for each in endpoints_for(app.project, state.space))
        return min(filter(None, contexts), default=None)
    return None


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut_middle(text: str, room: int) -> str:
    """Cuts out the middle of a text that is too long, since a log's end matters too."""
    if _size(text) <= room:
        return text
    data, half = text.encode(errors="replace"), max(room // 2, 1)
    return (data[:half] + b"\n[truncated]\n" + data[-half:]).decode(errors="ignore")
