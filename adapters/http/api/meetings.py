"""The routes under `/meetings`."""

import codecs
from dataclasses import asdict
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints

from adapters.http.api.event_stream import stream
from adapters.http.api.openapi import Operation
from bot.app import App, Caller, Log, conversations, meetings, spaces
from bot.app.conversations import Conversation
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.messages import status
from bot.meeting.values import API, Person, Place

PROGRAM = Caller(Person(f"{API}:token", "API"), Place(API))

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Key = Annotated[str, StringConstraints(min_length=1, max_length=500)]


class NewMeeting(BaseModel):
    """A meeting to convene."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    space: Text = Field(description="The kind of meeting, such as expert-meeting.")
    topic: Text
    variables: dict[str, JsonValue] | None = Field(None, description="For this meeting alone.")
    channel: Text | None = Field(None, description="Where to hold it, such as slack:C012AB3CD.")
    key: Key | None = Field(None, description="The same key gives the same meeting.")


class NewReply(BaseModel):
    """Words for the next speaker or, after the end, a question."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    text: Text
    key: Key | None = Field(None, description="Of replies with the same key, one counts.")


class Accepted(BaseModel):
    """The meeting that a request was stored for."""

    conversation: str
    status: str


async def start_meeting(app: App, request: web.Request) -> web.Response:
    """Convene a meeting."""
    wanted = NewMeeting.model_validate_json(await _body(request))
    if wanted.key and (log := await meetings.with_key(app, wanted.key)):
        return _accepted(log)
    place = meetings.place_named(wanted.channel) if wanted.channel else PROGRAM.place
    if place.is_terminal:
        raise UserError("Give a chat channel, such as slack:C012AB3CD, or leave 'channel' out.")
    space, by = await spaces.find(app, place, wanted.space), PROGRAM.person
    planned = meetings.plan(app.project, space, place, by, wanted.topic, values=wanted.variables)
    return _accepted(await meetings.start_for_program(app, PROGRAM, planned, wanted.key))


async def show_meeting(app: App, request: web.Request) -> web.Response:
    """Get a meeting's status and messages."""
    return web.json_response(asdict(await conversations.in_full(app, await _log(app, request))))


async def follow_meeting(app: App, request: web.Request) -> web.StreamResponse:
    """Follow a meeting to its end. Each event's data is a line of `greenroom run --json`."""
    return await stream(request, await _log(app, request))


async def reply(app: App, request: web.Request) -> web.Response:
    """Reply to a meeting."""
    log, said = await _log(app, request), NewReply.model_validate_json(await _body(request))
    once = said.key and f"{API}:{said.key}"
    await meetings.send(app, log, c.Ask(PROGRAM.person, said.text), once)
    return _accepted(log)


async def stop_meeting(app: App, request: web.Request) -> web.Response:
    """Stop a meeting at once."""
    log = await _log(app, request)
    await meetings.send(app, log, c.Stop(PROGRAM.person))
    return _accepted(log)


async def _body(request: web.Request) -> bytes:
    return (await request.read()).removeprefix(codecs.BOM_UTF8)  # which PowerShell writes


async def _log(app: App, request: web.Request) -> Log:
    return await conversations.load(app, PROGRAM, request.match_info["id"])


def _accepted(log: Log) -> web.Response:
    body = Accepted(conversation=log.id, status=status(log.state))
    return web.json_response(body.model_dump(), status=202)


OPERATIONS = (
    Operation("POST", "/meetings", start_meeting, takes=NewMeeting, gives=Accepted, status=202),
    Operation("GET", "/meetings/{id}", show_meeting, gives=Conversation),
    Operation("GET", "/meetings/{id}/events", follow_meeting, gives=None),
    Operation("POST", "/meetings/{id}/replies", reply, takes=NewReply, gives=Accepted, status=202),
    Operation("POST", "/meetings/{id}/stop", stop_meeting, gives=Accepted, status=202),
)
