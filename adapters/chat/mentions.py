"""What comes of a person's message."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from redis.exceptions import RedisError

from adapters.chat import answers, grammar, knowledge, task_data
from adapters.chat.desk import UNCONFIRMED, Desk, Tell
from adapters.chat.platform import Heard, Trouble
from adapters.chat.request import Request
from adapters.chat.verbs import VERBS
from bot import keys
from bot.errors import Mistake, Refused
from bot.meeting import commands as c
from bot.meeting.values import Place, Reading
from bot.runtime.log import Log
from bot.runtime.starting import TOPIC_CHARACTERS, default_space, plan

REMEMBER_SECONDS = 24 * 3600  # longer than any platform goes on redelivering
ATTEMPTS = 30
BY_MENTION = ("help", "spaces", "status", "vars", "usage", "freeze", "unfreeze")
NO_TOPIC = "What should we make of this?"


async def hear(desk: Desk, heard: Heard, tell: Tell) -> None:
    """Raises if Redis is away, so that the platform can send the message again."""
    redis, handled = desk.store.redis, keys.note(f"handled:{heard.place.channel_id}:{heard.id}")
    if await redis.exists(handled):
        return
    heard = replace(heard, text=desk.project.secrets.hide(heard.text))
    base = answer = None
    try:
        if not (base := await knowledge.base_to_add_to(desk, heard)):
            answer = await _act_on(desk, heard)
    except (Mistake, Trouble) as mistake:
        answer = desk.explained(mistake)
    if not await redis.set(handled, 1, nx=True, ex=REMEMBER_SECONDS):
        return
    if base:  # the platform won't wait while files are read and indexed
        desk.chores.begin(knowledge.add_and_tell(desk, heard, base, tell))
    elif answer:
        await desk.tell(tell, answer)


async def hear_patiently(desk: Desk, heard: Heard, tell: Tell) -> None:
    """For a platform that never sends a message again: waits out a restart of Redis."""
    for _ in range(ATTEMPTS):
        with suppress(RedisError):
            return await hear(desk, heard, tell)
        await asyncio.sleep(1)
    if heard.mentioned:
        await desk.tell(tell, UNCONFIRMED)


async def thread_deleted(desk: Desk, place: Place) -> None:
    if log := await desk.store.log_in(place):
        with suppress(Refused):
            await log.submit(c.Stop(None, "Its thread was deleted."))


async def _act_on(desk: Desk, heard: Heard) -> str | None:
    """Returns an answer for the person alone, if one is called for."""
    log = await desk.store.log_in(heard.place)
    if log and log.has(heard.id):
        return None
    if len(heard.text) > TOPIC_CHARACTERS and log:
        raise Mistake(
            f"A reply holds up to {TOPIC_CHARACTERS:,} characters, so no agent reads that one."
        )
    reading = Reading(heard.id) if heard.has_files else None
    if not heard.mentioned:
        command: c.Command = c.Reply(heard.by, heard.text, reading)
    elif control := grammar.control(heard.text, heard.by):
        command = control
    elif (verb := grammar.word(heard.text)) in BY_MENTION:
        place = heard.place if heard.in_thread else replace(heard.place, thread="")
        answer = await VERBS[verb].answer(desk, Request(heard.id, place, heard.by, ""))
        return None if verb.endswith("freeze") else answer  # a freeze announces itself
    elif assignments := grammar.assignments(heard.text):
        request = Request(heard.id, heard.place, heard.by, assignments)
        return await (
            task_data.set_in_meeting(desk, request, log)
            if log
            else task_data.set_values(desk, request)
        )
    elif not (heard.text or reading or (heard.in_thread and not log)):
        return answers.HELP
    elif log and not _starts_anew(desk, heard, log):
        command = c.Ask(heard.by, heard.text or NO_TOPIC, reading)
    else:
        return await _convene(desk, heard, reading, log)
    if log:
        await log.submit(command, heard.id)
    elif heard.mentioned:
        raise Mistake("There is no meeting here. Say that in a meeting's thread.")
    return None


async def _convene(
    desk: Desk, heard: Heard, reading: Reading | None, after: Log | None
) -> str | None:
    project = desk.project
    name, topic = grammar.space_and_topic(heard.text, project.library.spaces)
    space, _ = project.space(name or await default_space(project, desk.store, heard.place))
    reading = Reading(heard.id, thread=True) if heard.in_thread else reading
    topic = topic or (NO_TOPIC if reading else "")
    planned = plan(project, space, heard.place, heard.by, topic, reading=reading)
    if await planned.open(desk.store, heard.id, after):
        return None
    return await _act_on(desk, heard)  # another delivery or mention got there first


def _starts_anew(desk: Desk, heard: Heard, log: Log) -> bool:
    name, _ = grammar.addressed(heard.text)
    is_space = desk.project.library.spaces.has(name) and not log.state.space.role(name)
    return is_space and log.state.ending is not None
