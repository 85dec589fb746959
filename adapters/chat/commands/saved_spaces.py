"""`/greenroom space`, and `@Greenroom space new` with a sentence or an attached file."""

import asyncio
import re
from functools import partial
from pathlib import PurePath

import structlog

from adapters.chat.commands import grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext, Tell, storage_trouble
from adapters.chat.delivery.draft_card import TRIES, post_card
from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.interactions.draft_buttons import begin_writing
from adapters.chat.markdown import brief, code_block, literal
from adapters.chat.platform import Attachment, IncomingMessage, PlatformError
from adapters.chat.render.space_drafts import summary
from bot.app import Caller, StorageError, saved_spaces, space_drafts, space_preview
from bot.app.space_drafts import Draft
from bot.cancellation import to_the_end
from bot.errors import UserError
from bot.spaces.files import SUFFIXES
from bot.spaces.raw_space import as_yaml, without_private

logger = structlog.get_logger()

LATEST = 20  # versions that `history` lists
NEW = re.compile(r"(?is)[*_`]*space\s+new[*_`:：,.!。]*(?:\s+(.*))?")
MENTIONED_COMMAND = re.compile(r"space (?:list|(?:show|edit|history|revert|delete) \S+(?: \d+)?)")
NUMBERED = re.compile(r"(?is)(.+?)\s+(?:to\s+)?(?:version\s+|v)?(\d{1,9})")

USAGE = """\
- `/greenroom space new SENTENCE` drafts a space, such as "a security review with an appsec \
engineer and a privacy lawyer"
- `@Greenroom space new`, with a space's file attached, drafts one from that
- `/greenroom space show NAME`, `edit NAME`, `history NAME` and `delete NAME` work on a saved one
- `/greenroom space revert NAME [VERSION]` brings back an earlier version"""


async def answer(context: ChatContext, request: Invocation) -> str:
    """Drafts, lists, shows, edits, reverts or deletes the channel's own spaces."""
    app, caller, once = context.app, request.caller, request.id
    typed, *rest = request.text.split(maxsplit=1) or ["list"]
    verb, text = grammar.word(typed), "".join(rest)
    name = text.strip("\"'“”‘’`*.。 ")
    match verb:
        case "list":
            return await _list(context, caller)
        case "new":
            draft = await space_drafts.from_wish(app, caller, text, once=once)
            return await _present(context, caller, draft)
        case "edit" if name:
            draft = await space_drafts.from_saved(app, caller, name, once=once)
            return await _present(context, caller, draft)
        case "show" if name:
            return await _show(context, caller, *await _name_and_number(context, caller, name))
        case "history" if name:
            found = await saved_spaces.history(app, caller.place, name)
            lines = [f"- {brief(line, 400)}" for line in saved_spaces.history_lines(found)]
            older = f", its last {LATEST} of {len(found)} versions" if len(found) > LATEST else ""
            return "\n".join([f"**{literal(found[-1].name)}**{older}", *lines[-LATEST:]])
        case "revert" if name:
            name, number = await _name_and_number(context, caller, name)
            new = await saved_spaces.revert(app, caller, name, number, once=once)
            shown = literal(new.name)
            return f"**{shown}** is as in version {new.restores} again, as version {new.number}."
        case "delete" | "remove" if name:
            notes = map(literal, await saved_spaces.delete(app, caller, name, once=once))
            undo = f"To bring it back: /greenroom space revert {literal(name)}"
            return " ".join([f"Deleted **{literal(name)}**.", *notes, undo])
    return USAGE


def wish_in(incoming: IncomingMessage) -> str | None:
    """What follows `space new` in a mention. "Space new hires out?" is a topic."""
    found = NEW.fullmatch(incoming.text.strip()) if incoming.mentioned else None
    return (found[1] or "") if found and not found[0].endswith(("?", "？")) else None


async def draft_and_tell(
    context: ChatContext, caller: Caller, incoming: IncomingMessage, wish: str, tell: Tell
) -> None:
    """Drafts a space from a mention's file or its words, and tells the person of any failure."""
    app, once = context.app, incoming.id
    try:
        if attached := await _attached(context, incoming):
            read = partial(space_preview.from_file, context.project, caller.place, *attached)
            written = await asyncio.to_thread(read)
            draft = await space_drafts.from_written(app, caller, written, once=once)
        else:
            draft = await space_drafts.from_wish(app, caller, wish, once=once)
        await _present(context, caller, draft)
    except asyncio.CancelledError:
        await to_the_end(context.tell(tell, "Greenroom was interrupted. Please send that again."))
        raise
    except (UserError, PlatformError) as error:
        await context.tell(tell, context.explained(error))
    except StorageError as error:
        await context.tell(tell, storage_trouble(error))
    except Exception:
        logger.exception("A space could not be drafted")
        await context.tell(tell, "Something went wrong, which Greenroom's log explains.")


async def _present(context: ChatContext, caller: Caller, draft: Draft | None) -> str:
    """Posts the card first, so that nothing is paid for where it can't be shown."""
    if not draft:  # the command was delivered again
        return ""
    link = await post_card(context, draft)
    if not draft.written:
        begin_writing(context, caller, draft.id)
    return f"[Your draft]({link}) has a card in this channel. Nothing is saved yet."


async def _attached(context: ChatContext, incoming: IncomingMessage) -> tuple[str, bytes] | None:
    """The name and the content of the message's one file, if it has any."""
    platform, limiter = context.platform, RateLimiter(context.app, incoming.place, "read")
    files: tuple[Attachment, ...] = ()
    if incoming.has_more:
        said = await limiter.call(partial(platform.message, incoming.place, incoming.id), TRIES)
        files = said.attachments
    if not files:
        return None
    file = files[0]
    # Notepad adds .txt, and so does Discord to a long paste.
    if len(files) > 1 or PurePath(file.name).suffix.lower() not in (*SUFFIXES, ".txt", ""):
        raise UserError("Attach one file, which holds the space as YAML or JSON.")
    space_preview.check_size(file.name, file.size)
    try:
        return file.name, await limiter.call(partial(platform.download, file), TRIES)
    except PlatformError as error:
        raise UserError(f"Can't fetch '{file.name}': {error}.") from None


async def _list(context: ChatContext, caller: Caller) -> str:
    lines = []
    for each in await saved_spaces.listed(context.app, caller.place):
        line = f"- **{literal(each.name)}** · version {each.number}, by {brief(each.by.name, 80)}"
        why = saved_spaces.obstacle(context.app, caller.place, each)
        lines.append(f"{line} · {brief(why, 300)}" if why else line)
    return "\n".join([*(lines or ["No space is saved in this channel."]), "", USAGE])


async def _show(context: ChatContext, caller: Caller, name: str, number: int | None) -> str:
    version = await saved_spaces.find(context.app, caller.place, name, number)
    assert version.written
    author = brief(version.by.name, 80)
    text = f"**{literal(version.name)}** · version {version.number}, by {author}"
    if why := saved_spaces.obstacle(context.app, caller.place, version):
        text += f"\n{brief(why, 1500)}"
    else:
        text = summary(text, space_preview.preview(context.project, caller.place, version.written))
    source = context.project.secrets.hide(as_yaml(without_private(version.written)))
    return f"{text}\n\n{code_block(source, 'yaml')}"


async def _name_and_number(
    context: ChatContext, caller: Caller, text: str
) -> tuple[str, int | None]:
    """Splits off a version's number, unless it is part of a space's name."""
    found = NUMBERED.fullmatch(text)
    if found and not await saved_spaces.versions(context.app, caller.place, text):
        return found[1].strip("\"'“”‘’`*"), int(found[2])
    return text, None
