"""An OpenAI-compatible server on loopback, which replies from a script and keeps the bill."""

import asyncio
import base64
import json
import re
from dataclasses import dataclass, field

from aiohttp import web

PNG = b"\x89PNG\r\n\x1a\n a picture"


@dataclass
class Say:
    text: str | None = None
    calls: tuple = ()  # (name, arguments), the arguments as a dict or as raw text
    gate: asyncio.Event | None = None  # no answer until this is set
    finish: str | None = None
    usage: bool = True
    broken: bool = False  # the connection drops halfway


@dataclass
class Refuse:
    status: int
    message: str = "No."
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    key: str
    time: float
    cancelled: bool = False

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def speaker(self):
        named = re.match(r"(?:You are|你是)\s?(.+?)[,，.。]", self.messages[0]["content"])
        return named[1] if named else "Minutes"

    @property
    def text(self):
        return "\n".join(message["content"] or "" for message in self.messages)

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]


class Model:
    """Takes replies from `script` while it lasts, then from `reply(request)`."""

    def __init__(self):
        self.script = []
        self.requests = []
        self.pictures = []
        self.billed = 0
        self.output = 0

    def reply(self, request):
        return Say(f"Point {len(self.requests)} from {request.speaker}.")

    def hold(self, text="A held turn.", **more):
        """Scripts a reply that waits for the returned event."""
        self.script.append(Say(text, gate=asyncio.Event(), **more))
        return self.script[-1].gate

    @property
    def speakers(self):
        return [request.speaker for request in self.requests]

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/images/generations", self._draw)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _draw(self, http):
        self.pictures.append(await http.json())
        self.billed += 300
        usage = {"input_tokens": 20, "output_tokens": 280, "total_tokens": 300}
        return web.json_response(
            {"data": [{"b64_json": base64.b64encode(PNG).decode()}], "usage": usage}
        )

    async def _complete(self, http):
        key = http.headers["Authorization"].removeprefix("Bearer ")
        request = Request(await http.json(), key, asyncio.get_running_loop().time())
        self.requests.append(request)
        reply = _malformed(request.messages) or (self.script.pop(0) if self.script else None)
        reply = reply or self.reply(request)
        reply = json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply
        reply = Say(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Refuse):
            error = {"message": reply.message, "code": reply.code, "type": "error"}
            return web.json_response({"error": error}, status=reply.status, headers=reply.headers)
        try:
            await (reply.gate.wait() if reply.gate else asyncio.sleep(0))
        except asyncio.CancelledError:
            request.cancelled = True
            raise
        return await self._answer(http, request, reply)

    async def _answer(self, http, request, reply):
        """A token is four bytes. A reply stops at its cap, as a real one does."""
        cap = request.body.get("max_tokens") or request.body["max_completion_tokens"]
        text = (reply.text or "").encode()[: 4 * cap].decode(errors="ignore")
        calls = [
            {
                "index": index,
                "id": f"call_{len(self.requests)}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
            }
            for index, (name, a) in enumerate(reply.calls)
        ]
        finish = "length" if text != (reply.text or "") else "tool_calls" if calls else "stop"
        finish = reply.finish or finish
        sent = json.dumps([request.messages, request.body.get("tools")], ensure_ascii=False)
        prompt, output = len(sent.encode()) // 4, min(cap, len(text.encode()) // 4 + 9 * len(calls))
        self.billed, self.output = self.billed + prompt + output, self.output + output
        usage = {"prompt_tokens": prompt, "completion_tokens": output} if reply.usage else None
        if not request.body.get("stream"):
            if reply.broken:
                http.transport.close()
            message = {"role": "assistant", "content": text or None, "tool_calls": calls or None}
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return web.json_response({"choices": [choice], "usage": usage})
        deltas = [{"content": text[i : i + 7]} for i in range(0, len(text), 7)]
        for call in calls:
            arguments = call["function"]["arguments"]
            deltas.append(
                {"tool_calls": [call | {"function": call["function"] | {"arguments": ""}}]}
            )
            for part in (arguments[:3], arguments[3:]):
                piece = {"index": call["index"], "function": {"arguments": part}}
                deltas.append({"tool_calls": [piece]})
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if not reply.broken:
            chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
            chunks.append({"choices": [], "usage": usage})
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        return web.Response(text=events + "data: [DONE]\n\n", content_type="text/event-stream")


def _malformed(messages):
    """Providers insist that each tool call is answered at once, and that no assistant is last."""
    awaited = []
    for message in messages:
        if awaited and message.get("tool_call_id") != awaited.pop(0):
            return Refuse(400, "A tool call is not followed by its result.")
        awaited += [call["id"] for call in message.get("tool_calls", [])]
    if awaited or messages[-1]["role"] == "assistant":
        return Refuse(400, "The last message is the assistant's.")
    return None
