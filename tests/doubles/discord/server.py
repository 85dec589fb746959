"""HTTP: reads a request, checks its token, plays any planned fault, and notes what was wrong."""

import io
import json
import math
import re
from functools import partial

from aiohttp import web
from discord import File
from simcord.backend.cdn import CDN_BASE
from simcord.backend.errors import BackendError
from simcord.http.router import RequestContext

from tests.doubles.discord import routes
from tests.doubles.faults import Faults

API = "/api/v10"
MAX_FILE = 10 * 2**20
# Refusals that a faultless app meets too: of what is gone, forbidden, closed or done already.
# A late answer (10062) is left to the interaction, which knows if anyone answered in time.
EXPECTED = {10003, 10007, 10008, 10013, 10015, 10062, 40060, 50001, 50013, 50083, 160004, 160005}


class Server:
    def __init__(self, world, gateway):
        self.world = world
        self.gateway = gateway
        self.calls, self.violations = [], []
        self.faults = Faults(self.violations)
        app = web.Application(client_max_size=20 * MAX_FILE, middlewares=[self._note_crash])
        app.router.add_get("/gateway", gateway.serve)
        app.router.add_get("/attachments/{path:.*}", self._download)
        app.router.add_get(f"{API}/gateway", self._gateway_address)
        for method, path, call, handler in routes.ROUTES:
            app.router.add_route(method, API + path, partial(self._serve, call, handler))
        app.router.add_route("*", API + "/{path:.*}", partial(self._serve, None, routes.simcord))
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)

    async def start(self):
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.world.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"

    async def stop(self):
        self.gateway.drop()
        await self.runner.cleanup()

    @web.middleware
    async def _note_crash(self, request, handler):
        """discord.py quietly retries or resumes, which would hide a fault in the double."""
        try:
            return await handler(request)
        except ConnectionError:
            raise  # the client was killed
        except Exception as error:
            self.violations.append(f"{request.path}: the double failed with {error!r}")
            raise

    async def _gateway_address(self, request):
        return self._json({"url": self.gateway.url})

    async def _download(self, request):
        data = self.world.cdn.get(CDN_BASE + request.path)
        return web.Response(status=404 if data is None else 200, body=data)

    async def _serve(self, call, handler, request):
        body, files = await _read(request)
        ctx = RequestContext(
            self.world,
            dict(request.match_info),
            json=body,
            params=dict(request.query),
            files=files,
            method=request.method,
            path=request.path.removeprefix(API),
            message_content_access=self.world.content_intent,
        )
        if call != "callback" and ctx.args.get("token") in self.world.interaction_tokens:
            call, handler = "followup", routes.follow_up
        elif call == "post" and files:
            call = "upload"
        call = call or f"{ctx.method} {re.sub(r'[0-9]{15,}', 'ID', ctx.path)}"
        self.calls.append(call)
        signed = request.headers.get("Authorization") == f"Bot {self.gateway.token}"
        if not signed and not re.match(r"/(webhooks|interactions)/\d+/.", ctx.path):
            return self._json({"code": 0, "message": "401: Unauthorized"}, 401)
        act = partial(self._act, call, handler, ctx)
        return await self.faults.serve(
            request, call, self._channel(ctx), act=act, limited=self._limited
        )

    async def _act(self, call, handler, ctx):
        try:
            if any(len(file.fp.getvalue()) > MAX_FILE for file in ctx.files):
                raise BackendError(413, 40005, "Request entity too large")
            answer = handler(ctx)
        except BackendError as error:
            return self._refuse(call, error)
        return web.Response(status=204) if answer is None else self._json(answer)

    def _refuse(self, call, error):
        if "empty message" in error.message:  # simcord files it under 50035
            error = BackendError(400, 50006, "Cannot send an empty message")
        if error.code not in EXPECTED:
            self.violations.append(f"{call}: {error}")
        # simcord's 501 for an unknown route or field would be taken for an outage.
        return self._json(error.to_json(), 400 if error.status == 501 else error.status)

    def _channel(self, ctx):
        """The channel that a call is about; for a thread, its parent."""
        webhook = self.world.webhooks.get(int(ctx.args.get("webhook_id", 0)))
        named = re.match(r"/channels/(\d+)", ctx.path)
        channel = self.world.channels.get(
            int(named[1]) if named else webhook and webhook.channel_id
        )
        return channel and str(channel.permission_channel_id())

    def _limited(self, seconds):
        body = {"message": "You are being rate limited.", "retry_after": seconds, "global": False}
        headers = {
            "Via": "1.1 google",  # without it, discord.py takes a 429 for a ban by Cloudflare
            "Retry-After": str(math.ceil(seconds)),
            "X-RateLimit-Limit": "5",
            "X-RateLimit-Remaining": "0",
            "X-RateLimit-Reset-After": str(seconds),
            "X-RateLimit-Scope": "user",
        }
        return self._json(body, 429, headers)

    def _json(self, payload, status=200, headers=None):
        # As bytes, or aiohttp would add a charset and discord.py would not see JSON.
        body = self.world.encode(payload).encode()
        return web.Response(
            status=status, body=body, content_type="application/json", headers=headers
        )


async def _read(request):
    """Returns the JSON body and the files."""
    if request.content_type != "multipart/form-data":
        return json.loads(await request.read() or "null"), []
    body, files = None, []
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = await part.json()
        else:
            files.append(File(io.BytesIO(await part.read()), part.filename))
    return body, files
