"""`/greenroom knowledge`, and files attached to `@Greenroom knowledge add BASE`."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import partial

import structlog
from redis.exceptions import RedisError

from adapters.chat import admin, grammar
from adapters.chat.desk import UNCONFIRMED, Desk, Tell
from adapters.chat.markdown import brief, literal
from adapters.chat.pacing import Lane
from adapters.chat.platform import Attachment, Heard, Trouble
from adapters.chat.request import Request
from bot.errors import Mistake
from bot.knowledge.bases import Bases, check_size, entry_for, names
from bot.meeting.values import Place
from bot.runtime.race import to_the_end
from bot.runtime.tabs import Tab
from bot.text import counted, named

logger = structlog.get_logger()

TRIES = 4
MOST_LISTED = 50
EXCERPT = 400

USAGE = """\
- `/greenroom knowledge list` lists the bases, and `list BASE` a base's documents
- `/greenroom knowledge search BASE QUERY` shows what a role would find
- `/greenroom knowledge remove BASE DOCUMENT` removes a document
- `@Greenroom knowledge add BASE`, with files attached, adds them"""

QUOTED = re.compile(r"""["“'‘`]([^"“”`]+?)["”'’`](?:\s+|$)(.*)""", re.DOTALL)


async def answer(desk: Desk, request: Request) -> str:
    verb, *words = request.text.split() or ["list"]
    name, rest = await _base_and_rest(desk, " ".join(words))
    bases = desk.bases
    match grammar.word(verb), bool(name), bool(rest):
        case "list", False, _:
            return await _list_bases(desk, bases, request.place)
        case "list", True, False:
            _require_channel(desk, request.place, name)
            return await _list_documents(bases, name)
        case "search", True, True:
            _require_channel(desk, request.place, name)
            tab = Tab(desk.project, desk.store, request.place, request.by, "knowledge")
            found = await bases.search(name, rest, tab)
            shown = (f"**{literal(p.citation)}**\n{brief(p.text, EXCERPT)}" for p in found)
            return "\n\n".join(shown) or "No passage matches."
        case "remove", True, True:
            await admin.require(desk, request.place, request.by)
            _require_channel(desk, request.place, name)
            document = quoted[1] if (quoted := QUOTED.fullmatch(rest)) and not quoted[2] else rest
            await bases.remove(name, document)
            return f"Removed {literal(document)} from **{literal(name)}**."
    return USAGE


async def base_to_add_to(desk: Desk, heard: Heard) -> str | None:
    """Only the bare command counts: "knowledge add-ons: worth it?" is a topic."""
    words = heard.text.split()
    if not heard.mentioned or [*map(grammar.word, words[:2])] != ["knowledge", "add"]:
        return None
    text = " ".join(words[2:]).rstrip(".!。")
    if not text:
        raise Mistake("Name the base too, as in '@Greenroom knowledge add handbook'.")
    name, rest = await _base_and_rest(desk, text)
    return None if rest or text.endswith(("?", "？")) else name


async def add_and_tell(desk: Desk, heard: Heard, name: str, tell: Tell) -> None:
    lines = []
    try:
        async for line in _add(desk, heard, name):
            lines.append(line)
    except asyncio.CancelledError:
        lines.append("\nGreenroom was interrupted. Attach the files again, to finish adding them.")
        raise
    except (Mistake, Trouble) as mistake:
        lines.append(desk.explained(mistake))
    except RedisError:
        lines.append(UNCONFIRMED)
    except Exception:
        logger.exception("Attached files could not be added")
        lines.append("Something went wrong, which Greenroom's log explains.")
    finally:
        await to_the_end(desk.tell(tell, "\n".join(lines)))


async def _add(desk: Desk, heard: Heard, name: str) -> AsyncIterator[str]:
    await admin.require(desk, heard.place, heard.by)
    _require_channel(desk, heard.place, name)
    if not heard.has_files:
        raise Mistake("Attach the files to that message: Markdown, text, PDF or DOCX.")
    lane = Lane(desk.store, heard.place, "read")
    said = await lane.call(partial(desk.platform.message, heard.place, heard.id), TRIES)
    taken: list[str] = []
    yield f"**{literal(name)}**"
    bases = desk.bases
    for file in said.attachments:
        try:
            if named(file.name, taken):
                raise Mistake(f"Two files are called '{file.name}'. Rename the second.")
            change = await bases.add(name, file.name, await _download(desk, lane, file))
            taken.append(file.name)
            yield f"- {literal(file.name)}: {change}"
        except Mistake as mistake:
            yield f"- {desk.explained(mistake)}"
    try:
        if taken:
            tab = Tab(desk.project, desk.store, heard.place, heard.by, "knowledge")
            if await bases.index(name, tab):
                yield f"\nIndexing took {tab.tokens:,} tokens."
    except Mistake as mistake:
        yield f"\nThe files are stored, but not indexed. {desk.explained(mistake)}"
        yield "Attach one of them again to go on."


async def _download(desk: Desk, lane: Lane, file: Attachment) -> bytes:
    check_size(file.name, file.size)
    try:
        return await lane.call(partial(desk.platform.download, file), TRIES)
    except Trouble as trouble:
        raise Mistake(f"Can't fetch '{file.name}': {trouble}.") from None


async def _list_bases(desk: Desk, bases: Bases, place: Place) -> str:
    lines = []
    for name in await names(desk.project, desk.store.redis):
        if place.may_use((entry := entry_for(desk.project, name)).channels):
            count = len(await bases.documents(name))
            lines.append(f"- **{literal(name)}** · {entry.type} · {counted(count, 'document')}")
    return "\n".join(lines) or f"This channel has no knowledge base yet.\n{USAGE}"


async def _list_documents(bases: Bases, name: str) -> str:
    documents, waiting = await bases.documents(name), await bases.unindexed(name)
    lines = [
        f"- {literal(each.name)} · {counted(each.passages, 'passage')}"
        + " · not indexed yet" * (each.name in waiting)
        for each in documents[:MOST_LISTED]
    ]
    if (more := len(documents) - MOST_LISTED) > 0:
        lines.append(f"- and {more:,} more, which `greenroom knowledge list` shows in a terminal")
    return "\n".join(lines) or f"**{literal(name)}** has no documents."


async def _base_and_rest(desk: Desk, text: str) -> tuple[str, str]:
    """A name of several words needs quotes only while no base has it."""
    if quoted := QUOTED.fullmatch(text):
        return quoted[1], quoted[2]
    words, known = text.split(), await names(desk.project, desk.store.redis)
    for length in range(min(len(words), 10), 0, -1):
        if name := named(" ".join(words[:length]), known):
            return name, " ".join(words[length:])
    return "".join(words[:1]), " ".join(words[1:])


def _require_channel(desk: Desk, place: Place, name: str) -> None:
    if not place.may_use(entry_for(desk.project, name).channels):
        raise Mistake(f"'{name}' is not for this channel. See its 'channels' in greenroom.yaml.")
