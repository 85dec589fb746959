"""The server: it checks a request, takes the next reply from the script, and bills it."""

import asyncio
import base64
import json
import re
import secrets
from functools import partial

from aiohttp import web

from tests.doubles.model import chat, messages, responses
from tests.doubles.model.dialects import PLAIN
from tests.doubles.model.script import Raw, Refuse, Reply, Request, Say

PNG = b"\x89PNG\r\n\x1a\n a picture"
APIS = {"chat": chat, "responses": responses, "messages": messages}
SMALLEST_CACHED_PROMPT = 1024


class Model:
    """Takes replies from `script` while it lasts, then from `reply(request)`.

    A request that the dialect refuses takes nothing from the script, and goes to `refused`.
    """

    def __init__(self, dialect=PLAIN):
        self.dialect = dialect
        self.script = []
        self.requests = []
        self.refused = []
        self.pictures = []
        self.billed = 0
        self.output = 0
        self.dollars = 0
        self._signed = {}
        self._cache = set()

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
        for name, api in APIS.items():
            app.router.add_post(f"/v1/{api.PATH}", partial(self._complete, name))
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

    async def _complete(self, name, http):
        if name not in self.dialect.apis:
            raise web.HTTPNotFound
        api, body, now = APIS[name], await http.json(), asyncio.get_running_loop().time()
        headers = {header.lower(): value for header, value in http.headers.items()}
        request = Request(name, body, *api.read(body), headers, dict(http.query), now)
        if scripted := next(self._refusals(request), None):
            self.refused.append(scripted.message)
        else:
            self.requests.append(request)
            scripted = self.script.pop(0) if self.script else self.reply(request)
        match scripted:
            case Refuse(status, headers=headers):
                error = api.error(scripted, self.dialect)
                return web.json_response(error, status=status, headers=headers)
            case Raw(respond):
                return await respond(http)
            case dict():
                scripted = Say(json.dumps(scripted, ensure_ascii=False))
            case str():
                scripted = Say(scripted)
        try:
            await (scripted.gate.wait() if scripted.gate else asyncio.sleep(0))
        except asyncio.CancelledError:
            request.cancelled = True
            raise
        return await self._answer(http, request, scripted)

    def _refusals(self, request):
        dialect = self.dialect
        yield from APIS[request.api].refusals(request, dialect, self._signed)
        for parameter in set(dialect.refuses) & request.body.keys() - {"max_tokens"}:
            yield Refuse(400, f"Unsupported parameter: '{parameter}'.")
        awaited = []
        for message in request.messages:
            if awaited and message.get("tool_call_id") != awaited.pop(0):
                yield Refuse(400, "A tool call is not followed by its result.")
            awaited += [call["id"] for call in message.get("tool_calls", [])]
        if awaited or request.messages[-1]["role"] == "assistant":
            yield Refuse(400, "The last message is the assistant's.")
        if dialect.window and not dialect.drops_messages:
            size = _tokens(request, request.messages)
            if size > dialect.window:
                yield Refuse(400, dialect.too_long)
            if dialect.window_holds_cap and size + request.cap > dialect.window:
                yield Refuse(400, f"'max_tokens' is too large: {request.cap}. {dialect.too_long}")

    async def _answer(self, http, request, say):
        api, reply = APIS[request.api], self._generate(request, say)
        if not request.body.get("stream"):
            if say.broken:
                http.transport.close()
            return web.json_response(api.whole(reply, self.dialect, say.usage))
        events = api.events(reply, self.dialect, say.usage)
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in (events[:-2] if say.broken else events)
        )
        ending = "data: [DONE]\n\n" if api is chat else ""
        return web.Response(text=stream + ending, content_type="text/event-stream")

    def _generate(self, request, say):
        """A token is four bytes. Reasoning comes first, and the cap may leave no room for more."""
        thinks = self.dialect.thinks if say.thinks is None else say.thinks
        thought = min(thinks, request.cap)
        left = request.cap - thought
        text = (say.text or "").encode()[: 4 * left].decode(errors="ignore")
        calls = [
            (self._call_id(index), name, given if isinstance(given, str) else json.dumps(given))
            for index, (name, given) in enumerate(say.calls if left else ())
        ]
        is_cut = not left or text != (say.text or "")
        finish = say.finish or ("length" if is_cut else "tool_calls" if calls else "stop")
        signature = f"signed-{secrets.token_hex(4)}" if thought else ""
        self._signed |= {signature: request} if signature else {}
        said = min(left, len(text.encode()) // 4 + 9 * len(calls))
        prompt, cached, written = self._read(request)
        tokens = prompt - cached - written, cached, written, said + thought
        dollars = sum(n * price for n, price in zip(tokens, self.dialect.prices, strict=True)) / 1e6
        self.billed += prompt + said + thought
        self.output += said + thought
        self.dollars += dollars
        return Reply(
            text, calls, finish, signature, prompt, cached, written, said, thought, dollars
        )

    def _call_id(self, index):
        number = len(self.requests)
        ids = {"long": f"call_{number}_{index}", "nine": f"c{number:06}{index:02}", "none": ""}
        return ids[self.dialect.call_ids]

    def _read(self, request):
        """The prompt's tokens, and how many of them were read from the cache or written to it."""
        dialect, kept = self.dialect, list(request.messages)
        while dialect.drops_messages and kept[2:] and _tokens(request, kept) > dialect.window:
            del kept[1]
        prompt, (fresh, cached, *_) = _tokens(request, kept), dialect.prices
        has_cache = cached < fresh and APIS[request.api].is_cached(request.body, dialect)
        if not has_cache or prompt < SMALLEST_CACHED_PROMPT:
            return prompt, 0, 0
        starts = (kept[:length] for length in range(len(kept), 0, -1))
        known = next((s for s in starts if str([request.tools, s]) in self._cache), None)
        self._cache.add(str([request.tools, kept]))
        read = _tokens(request, known) if known else 0
        return prompt, read, prompt - read


def _tokens(request, messages):
    sent = json.dumps([messages, request.body.get("tools")], ensure_ascii=False)
    text = re.sub(r"data:image/[^\"]+", "", sent)
    return len(text.encode()) // 4 + sum(
        image.width * image.height // 750 for image in request.images
    )
