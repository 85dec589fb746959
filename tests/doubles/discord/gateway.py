"""The websocket: sessions that identify or resume, and get every event their intents allow."""

import asyncio
import copy
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web
from discord import Intents
from simcord.backend import serializers
from simcord.backend.access import channel_accessible
from simcord.intents import (
    censor_message,
    missing_privileged_intents,
    prune_guild_create,
    required_intent,
)

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
PATIENCE = 3  # seconds to wait for a client to read its events


class Connection:
    """One socket. Frames are queued, since events come from code that can't await."""

    def __init__(self, socket, transport):
        self.socket = socket
        self.transport = transport
        self.outbox = asyncio.Queue()  # text to send, or bytes to ping with
        self.pings = {}
        self.session = None

    async def write(self):
        with suppress(ConnectionError):
            while True:
                frame = await self.outbox.get()
                await (self.socket.send_str if isinstance(frame, str) else self.socket.ping)(frame)

    async def flush(self):
        """Events aren't acknowledged, but a pong shows that all frames before it were read."""
        key = secrets.token_bytes(8)
        self.pings[key] = asyncio.Event()
        self.outbox.put_nowait(key)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.pings[key].wait(), PATIENCE)
        del self.pings[key]


@dataclass
class Session:
    """Outlives its socket, so that a client can resume and get what it missed."""

    id: str
    intents: Intents
    frames: list[str] = field(default_factory=list)


class Gateway:
    def __init__(self, world, token):
        self.world = world
        self.token = token
        self.refusing = False
        self.identified = 0  # Discord resets the token of an app that does it too often
        self.connections = []
        self.sessions = {}
        world.subscribers.append(self.publish)

    @property
    def url(self):
        return self.world.url.replace("http", "ws", 1) + "/gateway"

    @property
    def ready(self):
        return [connection for connection in self.connections if connection.session]

    def publish(self, event, payload):
        # An app hears nothing of the messages and threads in a channel that it can't see.
        key = {"MESSAGE": "channel_id", "THREAD": "parent_id"}.get(event.partition("_")[0])
        if not key or channel_accessible(self.world, int(payload[key]), self.world.bot_user.id):
            for session in self.sessions.values():
                self._dispatch(session, event, payload)

    async def flush(self):
        await asyncio.gather(*(connection.flush() for connection in self.ready))

    def drop(self):
        for connection in self.connections:
            connection.session = None
            connection.transport.abort()

    async def serve(self, request):
        if self.refusing:
            return web.Response(status=503)
        socket = web.WebSocketResponse(autoping=False, max_msg_size=0)
        await socket.prepare(request)
        connection = Connection(socket, request.transport)
        self.connections.append(connection)
        writer = asyncio.create_task(connection.write())
        self._send(connection, HELLO, {"heartbeat_interval": 41250})
        try:
            async for frame in socket:
                if frame.type == WSMsgType.PONG and bytes(frame.data) in connection.pings:
                    connection.pings[bytes(frame.data)].set()
                elif frame.type == WSMsgType.TEXT:
                    await self._receive(connection, frame.json())
        finally:
            writer.cancel()
            self.connections.remove(connection)
            for ping in connection.pings.values():
                ping.set()
            if connection.session and socket.close_code in (1000, 1001):
                self.sessions.pop(connection.session.id, None)
        return socket

    async def _receive(self, connection, frame):
        op, data = frame["op"], frame["d"]
        if op == HEARTBEAT:
            self._send(connection, HEARTBEAT_ACK, None)
        elif op in (IDENTIFY, RESUME) and data["token"] != self.token:
            await connection.socket.close(code=4004, message=b"Authentication failed.")
        elif op == IDENTIFY:
            await self._identify(connection, Intents._from_value(data["intents"]))
        elif op == RESUME and (session := self.sessions.get(data["session_id"])):
            connection.session = session
            for missed in session.frames[data["seq"] :]:
                connection.outbox.put_nowait(missed)
            self._dispatch(session, "RESUMED", {})
        elif op == RESUME:
            self._send(connection, INVALID_SESSION, False)

    async def _identify(self, connection, intents):
        world = self.world
        self.identified += 1
        if missing_privileged_intents(intents, Intents(message_content=world.content_intent)):
            await connection.socket.close(code=4014, message=b"Disallowed intent(s).")
            return
        session = connection.session = Session(secrets.token_hex(16), intents)
        self.sessions[session.id] = session
        ready = {
            "v": 10,
            "user": serializers.user_payload(world.bot_user),
            "guilds": [{"id": str(guild), "unavailable": True} for guild in world.guilds],
            "session_id": session.id,
            "resume_gateway_url": self.url,
            "application": {"id": str(world.application_id), "flags": world.application_flags},
        }
        self._dispatch(session, "READY", ready)
        for each in world.guilds.values():
            guild = serializers.guild_create_payload(world, each)
            guild["threads"] = [t for t in guild["threads"] if not t["thread_metadata"]["archived"]]
            prune_guild_create(guild, intents, world.bot_user.id)
            self._dispatch(session, "GUILD_CREATE", guild)

    def _send(self, connection, op, data):
        connection.outbox.put_nowait(self.world.encode({"op": op, "d": data}))

    def _dispatch(self, session, event, payload):
        needed = required_intent(event, payload)
        if needed and not getattr(session.intents, needed):
            return
        if event in ("MESSAGE_CREATE", "MESSAGE_UPDATE") and not session.intents.message_content:
            payload = copy.deepcopy(payload)
            censor_message(payload, self.world.bot_user.id, backend=self.world)
        number = len(session.frames) + 1
        frame = self.world.encode({"op": DISPATCH, "t": event, "s": number, "d": payload})
        session.frames.append(frame)
        for connection in self.connections:
            if connection.session is session:
                connection.outbox.put_nowait(frame)
