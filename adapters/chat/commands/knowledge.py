"""`/greenroom knowledge`, and files attached to `@Greenroom knowledge add BASE`."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import partial

import structlog

from adapters.chat.commands import grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext, Tell, storage_trouble
from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Attachment, IncomingMessage, PlatformError
from bot.app import Caller, StorageError
from bot.app.knowledge import Knowledge, check_size
from bot.cancellation import to_the_end
from bot.errors import UserError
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


async def answer(context: ChatContext, request: Invocation) -> str:
    """Lists, searches or removes documents."""
    verb, *words = request.text.split() or ["list"]
    knowledge = Knowledge(context.app, request.caller)
    name, rest = await _base_and_rest(knowledge, " ".join(words))
    match grammar.word(verb), bool(name), bool(rest):
        case "list", False, _:
            return await _list_bases(knowledge)
        case "list", True, False:
            return await _list_documents(knowledge, name)
        case "search", True, True:
            found, warnings = await knowledge.search(name, rest)
            shown = (f"**{literal(p.citation)}**\n{brief(p.text, EXCERPT)}" for p in found)
            return "\n\n".join(
                [*map(literal, warnings), "\n\n".join(shown) or "No passage matches."]
            )
        case "remove", True, True:
            document = quoted[1] if (quoted := QUOTED.fullmatch(rest)) and not quoted[2] else rest
            await knowledge.remove(name, document)
            return f"Removed {literal(document)} from **{literal(name)}**."
    return USAGE


async def base_to_add_to(
    context: ChatContext, caller: Caller, incoming: IncomingMessage
) -> str | None:
    """The base in a bare `knowledge add BASE`. "knowledge add-ons: worth it?" is a topic."""
    words = incoming.text.split()
    if not incoming.mentioned or [*map(grammar.word, words[:2])] != ["knowledge", "add"]:
        return None
    text = " ".join(words[2:]).rstrip(".!。")
    if not text:
        raise UserError("Name the base too, as in '@Greenroom knowledge add handbook'.")
    name, rest = await _base_and_rest(Knowledge(context.app, caller), text)
    return None if rest or text.endswith(("?", "？")) else name


async def add_and_tell(
    context: ChatContext, caller: Caller, incoming: IncomingMessage, name: str, tell: Tell
) -> None:
    """Adds a message's files to a base, and tells the person the result, even if cancelled."""
    lines = []
    try:
        async for line in _add(context, caller, incoming, name):
            lines.append(line)
    except asyncio.CancelledError:
        lines.append("\nGreenroom was interrupted. Attach the files again, to finish adding them.")
        raise
    except (UserError, PlatformError) as error:
        lines.append(context.explained(error))
    except StorageError as error:
        lines.append(storage_trouble(error))
    except Exception:
        logger.exception("Attached files could not be added")
        lines.append("Something went wrong, which Greenroom's log explains.")
    finally:
        await to_the_end(context.tell(tell, "\n".join(lines)))


async def _add(
    context: ChatContext, caller: Caller, incoming: IncomingMessage, name: str
) -> AsyncIterator[str]:
    knowledge = Knowledge(context.app, caller)
    await knowledge.require_may_change(name)
    if not incoming.has_more:
        raise UserError("Attach the files to that message: documents or source code.")
    limiter = RateLimiter(context.app, incoming.place, "read")
    said = await limiter.call(partial(context.platform.message, incoming.place, incoming.id), TRIES)
    taken: list[str] = []
    yield f"**{literal(name)}**"
    for file in said.attachments:
        try:
            if named(file.name, taken):
                raise UserError(f"Two files are called '{file.name}'. Rename the second.")
            change = await knowledge.add(name, file.name, await _download(context, limiter, file))
            taken.append(file.name)
            yield f"- {literal(file.name)}: {change}"
        except UserError as error:
            yield f"- {context.explained(error)}"
    try:
        if taken and await knowledge.index(name):
            yield f"\nIndexing took {knowledge.tokens:,} tokens."
        if taken and (hint := knowledge.hint(name)):
            yield f"\n{literal(hint)}"
    except UserError as error:
        yield f"\nThe files are stored, but not indexed. {context.explained(error)}"
        yield "Attach one of them again to go on."


async def _download(context: ChatContext, limiter: RateLimiter, file: Attachment) -> bytes:
    check_size(file.name, file.size)
    try:
        return await limiter.call(partial(context.platform.download, file), TRIES)
    except PlatformError as error:
        raise UserError(f"Can't fetch '{file.name}': {error}.") from None


async def _list_bases(knowledge: Knowledge) -> str:
    lines = [
        f"- **{literal(base.name)}** · {base.type} · {counted(base.documents, 'document')}"
        for base in await knowledge.bases()
    ]
    return "\n".join(lines) or f"This channel has no knowledge base yet.\n{USAGE}"


async def _list_documents(knowledge: Knowledge, name: str) -> str:
    documents = await knowledge.documents(name)
    lines = [f"- {literal(each.name)} · {each.summary}" for each in documents[:MOST_LISTED]]
    if (more := len(documents) - MOST_LISTED) > 0:
        lines.append(f"- and {more:,} more, which `greenroom knowledge list` shows in a terminal")
    return "\n".join(lines) or f"**{literal(name)}** has no documents."


async def _base_and_rest(knowledge: Knowledge, text: str) -> tuple[str, str]:
    """Splits off a base's name. A new name of several words needs quotes."""
    if quoted := QUOTED.fullmatch(text):
        return quoted[1], quoted[2]
    words, known = text.split(), await knowledge.names()
    for length in range(min(len(words), 10), 0, -1):
        if name := named(" ".join(words[:length]), known):
            return name, " ".join(words[length:])
    return "".join(words[:1]), " ".join(words[1:])
