"""Slack's HTTP side: arguments, tokens and faults, and the URLs that are not API methods."""

import json
import math

from aiohttp import web

from tests.doubles.slack.limits import Refused
from tests.doubles.slack.methods import METHODS, publish, revise, whisper

BOT_TOKEN, APP_TOKEN = "xoxb-double", "xapp-double"
RESPONSE_URL_USES = 5
CALLS = {
    "chat.postMessage": "post",
    "chat.update": "edit",
    "chat.delete": "delete",
    "conversations.history": "history",
    "conversations.replies": "history",
    "files.completeUploadExternal": "upload",  # the step that people can see
}
OBJECTS = {"blocks", "files", "metadata", "view"}
FLAGS = {
    *("include_all_metadata", "inclusive", "link_names"),
    *("reply_broadcast", "unfurl_links", "unfurl_media"),
}


class Arguments(dict):
    def __missing__(self, key):
        raise Refused("invalid_arguments", f"missing required field: {key}")


class Server:
    def __init__(self, slack):
        self.slack = slack
        self.bot_token = BOT_TOKEN
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/api/{method}", self.call)
        app.router.add_get("/link", slack.sockets.accept)
        app.router.add_post("/upload/{file}", self.upload)
        app.router.add_get("/files/{file}/{name}", self.download)
        app.router.add_post("/respond/{trigger}", self.respond)
        # slack_sdk puts a file's whole comment in the query string.
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, max_line_size=2**17)

    async def start(self):
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{self.runner.addresses[0][1]}"

    async def call(self, request):
        name, args = request.match_info["method"], await _arguments(request)
        self.slack.calls.append(call := CALLS.get(name, name))

        if self.slack.enforces_rates and (wait := self.slack.rates.wait(name)):
            self.slack.limited.append(name)
            return _limited(wait)

        async def act():
            answer = self._attempt(name, lambda: self._run(name, _token(request, args), args))
            scopes = ",".join(sorted(self.slack.scopes))
            return web.json_response(answer, headers={"x-oauth-scopes": scopes})

        channel = args.get("channel") or args.get("channel_id")
        return await self.slack.faults.serve(request, call, channel, act=act, limited=_limited)

    def _run(self, name, token, args):
        if name not in METHODS:
            raise Refused("unknown_method", "the double has no such method")
        if token not in (self.bot_token, APP_TOKEN):
            raise Refused("invalid_auth" if token else "not_authed")
        if (token == APP_TOKEN) != (name == "apps.connections.open"):
            raise Refused("not_allowed_token_type")
        function, scope = METHODS[name]
        if scope:
            self.slack.need(scope)
        return function(self.slack, args)

    def _attempt(self, name, action):
        try:
            return {"ok": True, **(action() or {})}
        except Refused as refusal:
            refusal.record(name, self.slack.violations)
            return refusal.answer

    async def upload(self, request):
        self.slack.calls.append("file contents")
        if (file := request.match_info["file"]) not in self.slack.files:
            raise web.HTTPNotFound
        self.slack.contents[file] = data = await request.read()
        return web.Response(text=f"OK - {len(data)}")

    async def download(self, request):
        self.slack.calls.append("download")
        if (file := request.match_info["file"]) not in self.slack.contents:
            raise web.HTTPNotFound
        allowed = self._attempt("download", lambda: self.slack.need("files:read"))["ok"]
        if not allowed or _token(request, {}) != self.bot_token:
            # No error status: the caller ends up on the page for signing in.
            return web.Response(text="<!DOCTYPE html>Sign in to Slack", content_type="text/html")
        mimetype = self.slack.files[file]["mimetype"]
        return web.Response(body=self.slack.contents[file], content_type=mimetype)

    async def respond(self, request):
        self.slack.calls.append("response_url")
        trigger, args = self.slack.triggers[request.match_info["trigger"]], await request.json()
        answer = self._attempt("response_url", lambda: self._respond(trigger, args))
        return web.json_response(answer, status=200 if answer["ok"] else 400)

    def _respond(self, trigger, args):
        trigger.responses += 1
        if trigger.responses > RESPONSE_URL_USES:
            raise Refused("used_url", f"a response_url works {RESPONSE_URL_USES} times")
        post = trigger.post
        if post and args.get("delete_original"):
            self.slack.echo(self.slack.remove(post))
        elif post and args.get("replace_original"):
            revise(self.slack, post, args)
        else:
            if post and args.get("replace_original") is None:
                problem = "may overwrite the clicked message unless replace_original is false"
                self.slack.violations.append(f"response_url: {problem}")
            reply(self.slack, trigger, args)


def reply(slack, trigger, args):
    """The app's answer to a command or a click, which is private unless it says otherwise."""
    if args.get("response_type") == "in_channel":
        publish(slack, trigger.channel, args)
    else:
        whisper(slack, trigger.user, args)


async def _arguments(request):
    is_json = request.content_type == "application/json" and request.can_read_body
    args = Arguments({**request.query, **await (request.json() if is_json else request.post())})
    for key, value in list(args.items()):
        if value is None:
            del args[key]
        elif key in FLAGS:
            args[key] = str(value).lower() in ("1", "true")
        elif key in OBJECTS and isinstance(value, str):
            args[key] = json.loads(value)
    return args


def _token(request, args):
    return request.headers.get("Authorization", "").removeprefix("Bearer ") or args.get("token")


def _limited(seconds):
    headers = {"Retry-After": str(math.ceil(seconds))}
    return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)
