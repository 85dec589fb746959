"""Handles a person's message."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

import structlog

from adapters.chat.commands import (
    channel,
    control_words,
    follow_up_words,
    grammar,
    knowledge,
    saved_spaces,
    task_data,
)
from adapters.chat.commands.all_commands import COMMANDS
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext, OutsiderError, Tell, storage_trouble
from adapters.chat.interactions import watched_posts
from adapters.chat.platform import IncomingMessage, PlatformError
from adapters.chat.render.language import translator_of
from bot.app import (
    Caller,
    Log,
    StorageError,
    access,
    diagnosis,
    meetings,
    quick_answers,
    requests,
    spaces,
    threads,
)
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting import small_talk
from bot.meeting.mention_intent import addressed
from bot.meeting.values import Place, Reading
from bot.translation import translator_for

logger = structlog.get_logger()

REMEMBER_SECONDS = 24 * 3600  # longer than any platform goes on redelivering
ATTEMPTS = 30
BY_MENTION = ("help", "spaces", "status", "vars", "usage", "freeze", "unfreeze")
ASKS_FOR_HELP = re.compile(r"(?:what can you do|how do(?:es this| you) work|你能做什么)\??")
TOO_MANY_FROM_BOTS = (
    f"Bots have started {access.BOT_MEETINGS} meetings in a row here, so I ignore them for an "
    "hour, in case this is a loop. A person can still mention me."
)
NO_TOPIC = "What should we make of this?"


async def hear(context: ChatContext, incoming: IncomingMessage, tell: Tell) -> None:
    """Acts on a message once. Raises if Redis does not answer, so that it is sent again."""
    delivery, handled = (
        context.app.delivery,
        f"handled:{incoming.place.channel_id}:{_key(incoming)}",
    )
    if await watched_posts.take(context, incoming):
        return
    if incoming.bot_ids and not await _is_call_from_bot(context, incoming):
        return
    if await delivery.notes(handled):
        return
    incoming = replace(incoming, text=context.project.secrets.hide(incoming.text))
    adding = answer = None
    try:
        if incoming.bot_ids:
            answer = await _start_for_bot(context, incoming)
        else:
            caller = await context.admit(incoming)
            _show_heard(context, incoming)
            if base := await knowledge.base_to_add_to(context, caller, incoming):
                adding = partial(knowledge.add_and_tell, context, caller, incoming, base, tell)
            elif (wish := saved_spaces.wish_in(incoming)) is not None:
                adding = partial(saved_spaces.draft_and_tell, context, caller, incoming, wish, tell)
            else:
                answer = await _act_on(context, caller, incoming)
    except OutsiderError as error:
        await _overhear(context, incoming)
        if incoming.mentioned:
            answer = (await context.translator(incoming.place, incoming.words)).stored(str(error))
    except (UserError, PlatformError) as error:
        answer = context.explained(error, await context.translator(incoming.place, incoming.words))
    if not await delivery.is_first(handled, REMEMBER_SECONDS):
        return
    if adding:  # the platform won't wait while files are read and indexed
        context.background.begin(adding())
    elif answer:
        await context.tell(tell, answer)


async def hear_with_retries(context: ChatContext, incoming: IncomingMessage, tell: Tell) -> None:
    """Like `hear`, but retries while Redis restarts, for a platform that never redelivers."""
    failure = None
    for _ in range(ATTEMPTS):
        try:
            return await hear(context, incoming, tell)
        except StorageError as error:
            if diagnosis(failure := error).is_lasting:
                break
        await asyncio.sleep(1)
    if incoming.mentioned:
        tr = await context.translator(incoming.place, incoming.words)
        await context.tell(tell, storage_trouble(failure, tr))


async def thread_deleted(context: ChatContext, place: Place) -> None:
    """Stops the meeting of a thread that was deleted."""
    if log := await threads.log_in(context.app, place):
        await meetings.stop_if_live(log, "Its thread was deleted.")


def _key(incoming: IncomingMessage) -> str:
    """A reply has another key than a mention, so it still counts if an edit makes it one."""
    return incoming.id if incoming.mentioned else f"{incoming.id}:reply"


def _reading(incoming: IncomingMessage) -> Reading | None:
    return Reading(incoming.id) if incoming.has_more else None


def _show_heard(context: ChatContext, incoming: IncomingMessage) -> None:
    async def show() -> None:
        name = f"heard:{incoming.place.channel_id}:{incoming.id}"  # it may be delivered twice
        with suppress(PlatformError, StorageError):
            if await context.app.delivery.is_first(name, 600):
                await context.platform.show_heard(incoming.place, incoming.id)

    if incoming.mentioned:
        context.background.begin(show())


async def _overhear(context: ChatContext, incoming: IncomingMessage) -> None:
    if log := await threads.log_in(context.app, incoming.place):
        words = c.QuoteOutsider(incoming.by, incoming.text, _reading(incoming))
        with suppress(UserError):
            await meetings.send(context.app, log, words, _key(incoming))


async def _is_call_from_bot(context: ChatContext, incoming: IncomingMessage) -> bool:
    """A bot can only start a meeting, and only where there has been none."""
    if not (incoming.mentioned and access.is_listed_bot(context.project, incoming.bot_ids)):
        return False
    return not await threads.conversation_in(context.app, incoming.place)


async def _start_for_bot(context: ChatContext, incoming: IncomingMessage) -> str | None:
    """Bots are answered once an hour at most, as each answer might set one off again."""
    app, place = context.app, incoming.place
    try:
        if not await access.may_bot_start(app, place, incoming.id):
            raise UserError(TOO_MANY_FROM_BOTS)
        await _start_meeting(context, Caller(incoming.by, place, is_guest=True), incoming, None)
    except UserError as error:
        logger.warning("A bot's mention started no meeting", why=str(error))
        if await app.delivery.is_first(f"answered-bot:{place.channel_id}", access.BOT_GAP_SECONDS):
            return context.explained(error)
    return None


async def _act_on(context: ChatContext, caller: Caller, incoming: IncomingMessage) -> str | None:
    """Returns an answer for the person alone, if one is called for."""
    app, hint = context.app, None
    log = await threads.log_in(app, incoming.place)
    if log and (log.has(incoming.id) or log.has(_key(incoming))):
        return None
    reading = _reading(incoming)
    if not incoming.mentioned:
        command: meetings.PersonCommand = c.Reply(incoming.by, incoming.text, reading)
    elif control := control_words.meant(
        incoming.words,
        incoming.by,
        in_meeting=bool(log),
        in_incident=bool(log and log.state.is_incident),
    ):
        command = control
    elif log and not reading and (taken := control_words.offer_taken(incoming.words, log.state)):
        await requests.respond(app, caller, log, code=taken[0], number=taken[1], once=incoming.id)
        return None
    elif log and (follow_up := follow_up_words.meant(incoming, log.state)):
        command = follow_up
    elif (verb := grammar.word(incoming.text)) in BY_MENTION:
        place = incoming.place if incoming.in_thread else replace(incoming.place, thread="")
        request = Invocation(incoming.id, replace(caller, place=place), "")
        answer = await COMMANDS[verb].answer(context, request)
        return None if verb.endswith("freeze") else answer  # a freeze announces itself
    elif assignments := grammar.assignments(incoming.text):
        request = Invocation(incoming.id, caller, assignments)
        if not log:
            return await task_data.set_values(context, request)
        await task_data.set_in_meeting(context, request, log)
        return None
    elif not (incoming.text or reading or (incoming.in_thread and not log)):
        return channel.HELP
    elif not log and (usage := _usage_wanted(incoming.text)):
        return usage
    elif not (log or reading) and (courtesy := small_talk.answer_to(incoming.words)):
        hints = [small_talk.HELP_HINT] if courtesy == small_talk.HELLO else []
        return " ".join(map(translator_for(incoming.words).stored, [courtesy, *hints]))
    elif log and (planned := await _plan_answer(context, incoming, log)):
        await meetings.start_beside(app, caller, planned, incoming.id)
        return None
    elif log and not await _starts_anew(context, incoming, log):
        command = c.Ask(incoming.by, incoming.text or NO_TOPIC, reading)
        hint = control_words.hint(incoming.words, log.state)
    elif await _start_meeting(context, caller, incoming, log):
        return None
    else:  # another delivery or mention got there first
        return await _act_on(context, caller, incoming)
    if not log:
        if incoming.mentioned:
            raise UserError("There is no meeting here. Say that in a meeting's thread.")
        return None
    await meetings.send(app, log, command, _key(incoming))
    if isinstance(command, c.Ask):
        hint = hint or control_words.card_hint(log.state)
    return hint and translator_of(log.state).stored(hint)


def _usage_wanted(text: str) -> str | None:
    """The help for a mention that is about Greenroom, and is no topic for a meeting."""
    if ASKS_FOR_HELP.fullmatch(words := grammar.word(text)):
        return channel.HELP
    return saved_spaces.USAGE if saved_spaces.MENTIONED_COMMAND.fullmatch(words) else None


async def _start_meeting(
    context: ChatContext, caller: Caller, incoming: IncomingMessage, after: Log | None
) -> Log | None:
    planned = await _plan_answer(context, incoming, None) or await _plan_meeting(context, incoming)
    return await meetings.start(context.app, caller, planned, once=incoming.id, after=after)


async def _plan_meeting(context: ChatContext, incoming: IncomingMessage) -> meetings.Plan:
    project = await spaces.project_in(context.app, incoming.place)
    reading = _first_reading(incoming)
    name, topic = grammar.space_and_topic(incoming.text, project.spaces)
    space = project.spaces.get(name or await spaces.default(context.app, incoming.place))
    topic = topic or (NO_TOPIC if reading else "")
    return meetings.plan(project, space, incoming.place, incoming.by, topic, reading=reading)


async def _plan_answer(
    context: ChatContext, incoming: IncomingMessage, log: Log | None
) -> meetings.Plan | None:
    """For "ROLE: QUESTION", unless that names a space, or a role of the thread's own meeting."""
    name, question = addressed(incoming.text)
    if not name or (log and log.state.space.role(name)):
        return None
    project = await spaces.project_in(context.app, incoming.place)
    reading = _first_reading(incoming)
    if project.spaces.has(name):
        return None
    return quick_answers.plan_answer(
        project,
        name,
        question or (NO_TOPIC if reading else ""),
        by=incoming.by,
        place=incoming.place,
        usual_space=await spaces.default(context.app, incoming.place),
        reading=reading,
    )


def _first_reading(incoming: IncomingMessage) -> Reading | None:
    return Reading(incoming.id, thread=True) if incoming.in_thread else _reading(incoming)


async def _starts_anew(context: ChatContext, incoming: IncomingMessage, log: Log) -> bool:
    name, _ = addressed(incoming.text)
    if not (name and log.state.ending) or log.state.space.role(name):
        return False
    return (await spaces.project_in(context.app, incoming.place)).spaces.has(name)
