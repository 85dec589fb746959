"""The two ways in which Slack reaches an app.

`send` returns the body of the acknowledgement, or None if there was none. The caller keeps time.
"""

import asyncio
import hashlib
import hmac
import itertools
import json
import time
import uuid
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

MAX_SOCKETS = 10
PING_SECONDS = 10
SIGNING_SECRET = "signing-secret-of-the-double"
EVENT_SCOPES = {
    "app_mention": "app_mentions:read",
    "message.channels": "channels:history",
    "message.im": "im:history",
    "message.mpim": "mpim:history",
    "channel_archive": "channels:read",
    "channel_left": "channels:read",
}


class Sockets:
    def __init__(self, violations):
        self.violations = violations
        self.open = []
        self.installed = False  # whether an app has ever connected
        self.refusing = False
        self.address = 0  # counts up when the addresses given out so far expire
        self.turns = itertools.count()
        self.acks = {}  # envelope id -> future
        self.last = {}  # event id -> the socket that had it last

    async def accept(self, request):
        if self.refusing or request.query["ticket"] != str(self.address):
            raise web.HTTPServiceUnavailable
        self.installed = True
        socket = web.WebSocketResponse(heartbeat=PING_SECONDS, timeout=0.2)
        await socket.prepare(request)
        if len(self.open) == MAX_SOCKETS:
            self.violations.append(f"more than {MAX_SOCKETS} sockets")
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return socket
        self.open.append(socket)
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.open)})
            async for frame in socket:
                ack = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                waiting = self.acks.pop(ack.get("envelope_id"), None)
                if waiting and not waiting.done():
                    waiting.set_result(ack.get("payload") or {})
        finally:
            if socket in self.open:
                self.open.remove(socket)
        return socket

    async def send(self, kind, payload, retry):
        while not self.open:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        socket = self._next()
        envelope = {
            "type": kind,
            "envelope_id": str(uuid.uuid4()),
            "payload": payload,
            "accepts_response_payload": kind != "events_api",
        }
        if event := payload.get("event_id"):
            envelope |= {"retry_attempt": retry, "retry_reason": "timeout" if retry else ""}
            # A mention is two envelopes, so plain rotation would pin each to one of two replicas.
            if self.last.get(event) is socket:
                socket = self._next()
            self.last[event] = socket
        ack = self.acks[envelope["envelope_id"]] = asyncio.get_running_loop().create_future()
        try:
            await socket.send_json(envelope)
        except ConnectionError:
            return None
        return await ack

    def _next(self):
        return self.open[next(self.turns) % len(self.open)]

    async def drop(self):
        sockets, self.open = self.open, []
        await asyncio.gather(*(socket.close() for socket in sockets))


async def send_request(url, kind, payload, retry):
    if kind == "events_api":
        body, content_type = json.dumps(payload), "application/json"
    else:
        form = {"payload": json.dumps(payload)} if kind == "interactive" else payload
        body, content_type = urlencode(form), "application/x-www-form-urlencoded"
    now = str(int(time.time()))
    signature = hmac.new(SIGNING_SECRET.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256)
    headers = {
        "Content-Type": content_type,
        "X-Slack-Request-Timestamp": now,
        "X-Slack-Signature": f"v0={signature.hexdigest()}",
    }
    if retry:
        headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
    try:
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            text = await response.text()
    except aiohttp.ClientError:
        return None
    if response.status != 200:
        return None
    if not text:
        return {}
    return json.loads(text) if response.content_type == "application/json" else {"text": text}
