"""Handles a person's message."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from adapters.chat.commands import channel, grammar, knowledge, task_data
from adapters.chat.commands.command import Invocation
from adapters.chat.commands.table import COMMANDS
from adapters.chat.context import UNCONFIRMED, ChatContext, Tell
from adapters.chat.platform import IncomingMessage, PlatformError
from bot.app import Log, StorageError, meetings, spaces, threads
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.values import Place, Reading

REMEMBER_SECONDS = 24 * 3600  # longer than any platform goes on redelivering
ATTEMPTS = 30
BY_MENTION = ("help", "spaces", "status", "vars", "usage", "freeze", "unfreeze")
NO_TOPIC = "What should we make of this?"


async def hear(context: ChatContext, incoming: IncomingMessage, tell: Tell) -> None:
    """Acts on a message once. Raises if Redis does not answer, so that it is sent again."""
    delivery, handled = context.app.delivery, f"handled:{incoming.place.channel_id}:{incoming.id}"
    if await delivery.notes(handled):
        return
    incoming = replace(incoming, text=context.project.secrets.hide(incoming.text))
    base = answer = None
    try:
        if not (base := await knowledge.base_to_add_to(context, incoming)):
            answer = await _act_on(context, incoming)
    except (UserError, PlatformError) as error:
        answer = context.explained(error)
    if not await delivery.is_first(handled, REMEMBER_SECONDS):
        return
    if base:  # the platform won't wait while files are read and indexed
        context.background.begin(knowledge.add_and_tell(context, incoming, base, tell))
    elif answer:
        await context.tell(tell, answer)


async def hear_with_retries(context: ChatContext, incoming: IncomingMessage, tell: Tell) -> None:
    """Like `hear`, but retries while Redis restarts, for a platform that never redelivers."""
    for _ in range(ATTEMPTS):
        with suppress(StorageError):
            return await hear(context, incoming, tell)
        await asyncio.sleep(1)
    if incoming.mentioned:
        await context.tell(tell, UNCONFIRMED)


async def thread_deleted(context: ChatContext, place: Place) -> None:
    """Stops the meeting of a thread that was deleted."""
    if log := await threads.log_in(context.app, place):
        await meetings.stop_if_live(log, "Its thread was deleted.")


async def _act_on(context: ChatContext, incoming: IncomingMessage) -> str | None:
    """Returns an answer for the person alone, if one is called for."""
    app, caller = context.app, context.caller(incoming)
    log = await threads.log_in(app, incoming.place)
    if log and log.has(incoming.id):
        return None
    reading = Reading(incoming.id) if incoming.has_files else None
    if not incoming.mentioned:
        command: meetings.PersonCommand = c.Reply(incoming.by, incoming.text, reading)
    elif control := grammar.control(incoming.text, incoming.by):
        command = control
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
    elif log and not _starts_anew(context, incoming, log):
        command = c.Ask(incoming.by, incoming.text or NO_TOPIC, reading)
    else:
        return await _start_meeting(context, incoming, reading, log)
    if log:
        await meetings.send(app, log, command, incoming.id)
    elif incoming.mentioned:
        raise UserError("There is no meeting here. Say that in a meeting's thread.")
    return None


async def _start_meeting(
    context: ChatContext, incoming: IncomingMessage, reading: Reading | None, after: Log | None
) -> str | None:
    project = context.project
    name, topic = grammar.space_and_topic(incoming.text, project.spaces)
    space = project.spaces.get(name or await spaces.default(context.app, incoming.place))
    reading = Reading(incoming.id, thread=True) if incoming.in_thread else reading
    topic = topic or (NO_TOPIC if reading else "")
    planned = meetings.plan(project, space, incoming.place, incoming.by, topic, reading=reading)
    caller = context.caller(incoming)
    if await meetings.start(context.app, caller, planned, once=incoming.id, after=after):
        return None
    return await _act_on(context, incoming)  # another delivery or mention got there first


def _starts_anew(context: ChatContext, incoming: IncomingMessage, log: Log) -> bool:
    name, _ = grammar.addressed(incoming.text)
    is_space = context.project.spaces.has(name) and not log.state.space.role(name)
    return is_space and log.state.ending is not None
