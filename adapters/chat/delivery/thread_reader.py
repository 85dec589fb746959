"""Reads a thread of people, and attached files, as quoted material for the agents."""

import itertools
import re
from functools import partial

from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.platform import (
    Attachment,
    OutcomeUnknownError,
    Platform,
    RejectedError,
    ThreadMessage,
)
from bot.app import App, Log, threads
from bot.meeting.values import Quote, Reading

MOST_BYTES = 100_000  # of messages and files together
MOST_MESSAGES = 5000
MOST_FILES = 10
FILE_BYTES, DOCUMENT_BYTES = 2_000_000, 10_000_000
TRIES = 4

# Platforms label many kinds of code as binary, so the name counts too.
TEXT_NAME = re.compile(
    r"\.(c|cfg|conf|cpp|cs|css|csv|diff|go|h|html|ini|java|jsonl?|jsx?|kt|log(\.\d+)?|lua|markdown"
    r"|md|out|patch|php|proto|py|rb|rs|rst|scala|sh|sql|swift|tf|toml|tsv|tsx?|txt|xml|ya?ml)$",
    re.IGNORECASE,
)


async def read(app: App, platform: Platform, log: Log, reading: Reading) -> None:
    """Reads what the meeting waits for, and gives it to the agents."""
    reader = _Reader(platform, app, log)
    messages = await reader.messages(reading)
    files = await reader.files([file for said in messages for file in said.attachments])
    # A byte for each token of context fills a quarter to a half of it, in any script.
    room = min(MOST_BYTES, threads.smallest_context(app, log.state) or MOST_BYTES)
    for_files = min(sum(_size(file.text) for file in files), room // 2)
    earlier = [said for said in messages if said.id != reading.message and said.text]
    thread = reader.fit_thread(earlier, room - for_files)
    room -= sum(_size(quote.text) for quote in thread)
    quotes = [*thread, *reader.fit_files(files, room)]
    await threads.brief(app, log, reading, quotes=quotes, left_out=reader.left_out)


class _Reader:
    def __init__(self, platform: Platform, app: App, log: Log) -> None:
        self.left_out: list[str] = []
        self._platform = platform
        self._place = log.state.place
        self._limiter = RateLimiter(app, self._place, "read")
        has_reader = any("file_reader" in role.all_tools for role in log.state.space.roles)
        self._keep = partial(threads.keep_file, app, log) if has_reader else None

    async def messages(self, reading: Reading) -> list[ThreadMessage]:
        """The messages up to and including the one that asked for the reading."""
        found: dict[str, ThreadMessage] = {}
        try:
            if not reading.thread:
                one = partial(self._platform.message, self._place, reading.message)
                return [await self._limiter.call(one, TRIES)]
            cursor = None
            while reading.message not in found and len(found) < MOST_MESSAGES:
                page = partial(self._platform.page, self._place, cursor)
                batch, cursor = await self._limiter.call(page, TRIES)
                found |= {said.id: said for said in batch}
                if cursor is None:
                    break
        except (RejectedError, OutcomeUnknownError) as error:
            self.left_out.append(f"I could not read all that came before ({error}).")
        if reading.message not in found and len(found) >= MOST_MESSAGES:
            self.left_out.append(f"I read only this thread's first {len(found):,} messages.")
        before = itertools.takewhile(lambda said: said.id != reading.message, found.values())
        return [*before, *filter(None, [found.get(reading.message)])]

    async def files(self, attachments: list[Attachment]) -> list[Quote]:
        """The text of the latest attachments that can be read."""
        if (extra := len(attachments) - MOST_FILES) > 0:
            self.left_out.append(f"I read the latest {MOST_FILES} files, and left out {extra}.")
        quotes = []
        for file in attachments[-MOST_FILES:]:
            try:
                quotes.append(Quote(f"the file {file.name}", await self._text(file)))
            except (RejectedError, OutcomeUnknownError) as why:
                self.left_out.append(f"I left out {file.name}: {why}.")
        return quotes

    def fit_thread(self, messages: list[ThreadMessage], room: int) -> list[Quote]:
        """Quotes as much of the thread as fits: its first message, and the latest ones."""
        if not messages:
            return []
        lines = [f"{said.author}: {said.text}" for said in messages]
        if sum(_size(line) + 1 for line in lines) > room:
            first = _cut_middle(lines[0], room // 2)
            sizes = itertools.accumulate(_size(line) + 1 for line in reversed(lines[1:]))
            kept = sum(1 for size in sizes if size <= room - _size(first))
            dropped = len(lines) - 1 - kept
            self.left_out.append(
                f"This thread is longer than the {room // 1000} kB that I read of it. I left out "
                + (f"{dropped} messages after the first." if dropped else "part of its start.")
            )
            lines = [first, f"[{dropped} messages left out]", *lines[len(lines) - kept :]]
        return [Quote("the thread so far", "\n".join(lines))]

    def fit_files(self, files: list[Quote], room: int) -> list[Quote]:
        """Cuts files to fit. Small ones stay whole, and large ones share what is left."""
        fitted = []
        for index, file in enumerate(sorted(files, key=lambda file: _size(file.text))):
            text = _cut_middle(file.text, max(room, 0) // (len(files) - index))
            if text != file.text:
                self.left_out.append(f"I read only the start and the end of {file.source}.")
            fitted.append(Quote(file.source, text))
            room -= _size(text)
        return fitted

    async def _text(self, file: Attachment) -> str:
        is_document = self._keep and file.name.lower().endswith((".pdf", ".docx"))
        if not (is_document or file.media_type.startswith("text/") or TEXT_NAME.search(file.name)):
            raise RejectedError("I read only text, Markdown, code and log files")
        if file.size > (most := DOCUMENT_BYTES if is_document else FILE_BYTES):
            raise RejectedError(f"it is larger than {most // 1_000_000} MB")
        content = await self._limiter.call(partial(self._platform.download, file), TRIES)
        if self._keep:
            await self._keep(file.name, content)
        if is_document:
            return "[a document, which the tool file_reader can read]"
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise RejectedError("it is not UTF-8 text") from None


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut_middle(text: str, room: int) -> str:
    """Cuts out the middle of a text that is too long, since a log's end matters too."""
    if _size(text) <= room:
        return text
    data, half = text.encode(errors="replace"), max(room // 2, 1)
    return (data[:half] + b"\n[truncated]\n" + data[-half:]).decode(errors="ignore")
