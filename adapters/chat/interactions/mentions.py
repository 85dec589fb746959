"""What comes of a person's message."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from redis.exceptions import RedisError

from adapters.chat.commands import channel, grammar, knowledge, task_data
from adapters.chat.commands.command import Invocation
from adapters.chat.commands.table import COMMANDS
from adapters.chat.context import UNCONFIRMED, ChatContext, Tell
from adapters.chat.platform import IncomingMessage, PlatformError
from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting.values import Place, Reading
from bot.meeting_setup import TOPIC_CHARACTERS, default_space, plan
from bot.storage import keys
from bot.storage.log import Log

REMEMBER_SECONDS = 24 * 3600  # longer than any platform goes on redelivering
ATTEMPTS = 30
BY_MENTION = ("help", "spaces", "status", "vars", "usage", "freeze", "unfreeze")
NO_TOPIC = "What should we make of this?"


async def hear(context: ChatContext, incoming: IncomingMessage, tell: Tell) -> None:
    """Raises if Redis is away, so that the platform can send the message again."""
    redis, handled = (
        context.store.redis,
        keys.note(f"handled:{incoming.place.channel_id}:{incoming.id}"),
    )
    if await redis.exists(handled):
        return
    incoming = replace(incoming, text=context.project.secrets.hide(incoming.text))
    base = answer = None
    try:
        if not (base := await knowledge.base_to_add_to(context, incoming)):
            answer = await _act_on(context, incoming)
    except (UserError, PlatformError) as error:
        answer = context.explained(error)
    if not await redis.set(handled, 1, nx=True, ex=REMEMBER_SECONDS):
        return
    if base:  # the platform won't wait while files are read and indexed
        context.background.begin(knowledge.add_and_tell(context, incoming, base, tell))
    elif answer:
        await context.tell(tell, answer)


async def hear_patiently(context: ChatContext, incoming: IncomingMessage, tell: Tell) -> None:
    """For a platform that never sends a message again: waits out a restart of Redis."""
    for _ in range(ATTEMPTS):
        with suppress(RedisError):
            return await hear(context, incoming, tell)
        await asyncio.sleep(1)
    if incoming.mentioned:
        await context.tell(tell, UNCONFIRMED)


async def thread_deleted(context: ChatContext, place: Place) -> None:
    if log := await context.store.log_in(place):
        with suppress(RefusedError):
            await log.submit(c.Stop(None, "Its thread was deleted."))


async def _act_on(context: ChatContext, incoming: IncomingMessage) -> str | None:
    """Returns an answer for the person alone, if one is called for."""
    log = await context.store.log_in(incoming.place)
    if log and log.has(incoming.id):
        return None
    if len(incoming.text) > TOPIC_CHARACTERS and log:
        raise UserError(
            f"A reply holds up to {TOPIC_CHARACTERS:,} characters, so no agent reads that one."
        )
    reading = Reading(incoming.id) if incoming.has_files else None
    if not incoming.mentioned:
        command: c.Command = c.Reply(incoming.by, incoming.text, reading)
    elif control := grammar.control(incoming.text, incoming.by):
        command = control
    elif (verb := grammar.word(incoming.text)) in BY_MENTION:
        place = incoming.place if incoming.in_thread else replace(incoming.place, thread="")
        answer = await COMMANDS[verb].answer(
            context, Invocation(incoming.id, place, incoming.by, "")
        )
        return None if verb.endswith("freeze") else answer  # a freeze announces itself
    elif assignments := grammar.assignments(incoming.text):
        request = Invocation(incoming.id, incoming.place, incoming.by, assignments)
        return await (
            task_data.set_in_meeting(context, request, log)
            if log
            else task_data.set_values(context, request)
        )
    elif not (incoming.text or reading or (incoming.in_thread and not log)):
        return channel.HELP
    elif log and not _starts_anew(context, incoming, log):
        command = c.Ask(incoming.by, incoming.text or NO_TOPIC, reading)
    else:
        return await _convene(context, incoming, reading, log)
    if log:
        await log.submit(command, incoming.id)
    elif incoming.mentioned:
        raise UserError("There is no meeting here. Say that in a meeting's thread.")
    return None


async def _convene(
    context: ChatContext, incoming: IncomingMessage, reading: Reading | None, after: Log | None
) -> str | None:
    project = context.project
    name, topic = grammar.space_and_topic(incoming.text, project.library.spaces)
    space, _ = project.space(name or await default_space(project, context.store, incoming.place))
    reading = Reading(incoming.id, thread=True) if incoming.in_thread else reading
    topic = topic or (NO_TOPIC if reading else "")
    planned = plan(project, space, incoming.place, incoming.by, topic, reading=reading)
    if await planned.open(context.store, incoming.id, after):
        return None
    return await _act_on(context, incoming)  # another delivery or mention got there first


def _starts_anew(context: ChatContext, incoming: IncomingMessage, log: Log) -> bool:
    name, _ = grammar.addressed(incoming.text)
    is_space = context.project.library.spaces.has(name) and not log.state.space.role(name)
    return is_space and log.state.ending is not None
