"""What people, other bots and bad luck do in the workspace."""

import asyncio
import contextlib
import time
import uuid
from dataclasses import dataclass, field

from adapters.slack.manifest import manifest
from tests.doubles.chat import Form
from tests.doubles.faults import Faults
from tests.doubles.slack import content, people
from tests.doubles.slack.limits import Refused
from tests.doubles.slack.rates import Rates
from tests.doubles.slack.server import APP_TOKEN, BOT_TOKEN, Server, reply
from tests.doubles.slack.transport import EVENT_SCOPES, SIGNING_SECRET, Sockets, send_request
from tests.doubles.slack.workspace import (
    APP,
    BOT_USER,
    OTHER_APP,
    OTHER_BOT,
    OTHER_BOT_USER,
    TEAM,
    Post,
    Workspace,
)

RETRIES = 3
FORM_SECONDS = 0.3  # how long after its acknowledgement an app is given to open a form


@dataclass
class Trigger:
    """One click, command or submission: what its trigger_id and response_url stand for."""

    user: str
    channel: str | None = None
    post: Post | None = None
    made: float = field(default_factory=time.monotonic)
    form: Form | None = None
    responses: int = 0


class Slack(Workspace):
    """Socket Mode, or with `http=True` signed requests to `request_url`.

    `scopes` and `subscriptions` stand for the app's manifest. A test may shorten `deadline`.
    `limited` lists the method of each call that went over a limit for the whole workspace.
    """

    enforces_rates = True

    def __init__(self, *, http=False):
        super().__init__()
        self.http, self.request_url = http, None
        self.deadline = 3
        self.subscriptions = {"app_mention", "message.channels", "message.im", "message.mpim"}
        self.rates, self.limited = Rates(), []
        self.triggers, self.modals = {}, {}
        self.faults = Faults(self.violations)
        self.sockets = Sockets(self.violations)
        self._server = Server(self)
        self._echoes = set()

    async def __aenter__(self):
        self.url = await self._server.start()
        self.env = {"SLACK_API_URL": f"{self.url}/api/", "SLACK_BOT_TOKEN": BOT_TOKEN}
        if self.http:
            self.env["SLACK_SIGNING_SECRET"] = SIGNING_SECRET
        else:
            self.env["SLACK_APP_TOKEN"] = APP_TOKEN
        return self

    async def __aexit__(self, *error):
        for site in self._server.runner.sites:  # first, or the app would connect again
            await site.stop()
        await self.sockets.drop()
        await self._server.runner.cleanup()
        for task in self._echoes:
            task.cancel()
        await asyncio.gather(*self._echoes, return_exceptions=True)

    @property
    def connections(self):
        return int(bool(self.request_url)) if self.http else len(self.sockets.open)

    # People

    async def say(self, user, text, *, channel=None, thread=None, files=None, **parts):
        """`parts` are further fields of the message, such as `attachments`."""
        wire = people.message(user, text) | parts
        for name, data in (files or {}).items():
            self.contents[file := self.add_file(name, user, len(data))] = data
            wire |= {"subtype": "file_share", "files": [*wire.get("files", []), self.files[file]]}
        return await self._post(channel, thread, self.users[user], text, wire)

    async def say_rich(self, user, text, *, table=None, forward=None, **rest):
        parts = [people.table(table)] if table else []
        parts += [people.forwarded_alert(forward, self.channel, self.new_ts())] if forward else []
        return await self.say(user, text, **rest, **({"attachments": parts} if parts else {}))

    async def other_bot_says(self, text, *, channel=None, thread=None, **parts):
        wire = {"user": OTHER_BOT_USER, "bot_id": OTHER_BOT, "app_id": OTHER_APP}
        wire = {
            k: v
            for k, v in (wire | {"text": content.encode(text)} | parts).items()
            if v is not None
        }
        return await self._post(channel, thread, self.users[OTHER_BOT_USER], text, wire)

    async def _post(self, channel, thread, author, text, wire):
        channel = channel or (self.posts[thread].seen.channel if thread else self.channel)
        post = self.add(channel, thread, author, wire)
        post.seen.text = text
        await self._announce(post.events)
        return post.seen

    async def redeliver(self, message):
        await self._announce(self.posts[message.id].events, first=1)

    async def start_thread(self, message):
        return message.id  # in Slack, nothing happens until the first reply

    async def edit(self, message, text):
        post = self.posts[message.id]
        edited = {"user": post.wire["user"], "ts": self.new_ts()}
        events = self.change(post, {**post.wire, **people.typed(text), "edited": edited})
        events += self.app_mention(post, edited["ts"])  # even if the mention was there before
        message.text, message.edits = text, message.edits + 1
        await self._announce(events)

    async def preview_link(self, message, of=None):
        """`of`: the message that the link leads to, if it is not a web page."""
        post, text = self.posts[message.id], message.text
        url = next(iter(content.URL.findall(text)), "https://example.com")
        preview = {"id": 1, "from_url": url, "title": "A page", "text": "What the page says."}
        if of:
            preview = people.preview(of.channel, of.id, of.author, self.posts[of.id].wire)
        events = self.change(post, {**post.wire, "attachments": [preview]})
        message.text = text
        await self._announce(events)

    async def click(self, user, message, label, *, stale=False):
        assert stale or label in message.buttons, f"no {label!r} among {message.buttons}"
        post, channel = self.posts[message.id], message.channel
        trigger = Trigger(user, channel, post)
        container = {"type": "message", "message_ts": message.id, "channel_id": channel}
        if message.thread:
            container["thread_ts"] = message.thread
        await self._interact(
            trigger,
            "block_actions",
            actions=[{**post.buttons[label], "action_ts": self.new_ts()}],
            container={**container, "is_ephemeral": False},
            channel={"id": channel, "name": self.channels[channel].name},
            message=self.wire(post),
        )
        await _until(lambda: trigger.form, FORM_SECONDS)
        return trigger.form

    async def message_action(self, user, message, name):
        [shortcut] = [each for each in manifest()["features"]["shortcuts"] if each["name"] == name]
        trigger = Trigger(user, message.channel, self.posts[message.id])
        await self._interact(
            trigger,
            "message_action",
            callback_id=shortcut["callback_id"],
            channel={"id": message.channel, "name": self.channels[message.channel].name},
            message=self.wire(self.posts[message.id]),
        )
        await _until(lambda: trigger.form, FORM_SECONDS)
        return trigger.form

    async def command(self, user, text="", *, channel=None):
        assert self.granted("commands"), "an app without the `commands` scope has no command"
        trigger = Trigger(user, channel or self.channel)
        payload = {
            "command": "/greenroom",
            "text": content.encode(text),
            "team_id": self.team_of(user),
            "user_id": user,
            "user_name": self.users[user].lower(),
            "channel_id": trigger.channel,
            "channel_name": self.channels[trigger.channel].name,
        }
        ack = await self._ask(trigger, "slash_commands", payload) or {}
        if ack.get("text") or ack.get("blocks"):
            with self._recording("command"):
                reply(self, trigger, ack)
        await _until(lambda: trigger.form, FORM_SECONDS)
        return trigger.form

    async def open_home(self, user):
        """Returns the view that the app then publishes."""
        self.homes.pop(user, None)
        event = {"type": "app_home_opened", "user": user, "tab": "home", "event_ts": self.new_ts()}
        await self._deliver(event | {"channel": self.direct_channel(user)}, 0)
        await _until(lambda: user in self.homes, 30)
        return self.homes[user]

    async def submit(self, form, values):
        modal = self.modals[form.raw["id"]]
        for label, value in values.items():
            modal.enter(label, value)
        if errors := modal.client_errors():
            return errors
        labels = {block["block_id"]: label for label, block in modal.inputs.items()}
        match await self._interact(Trigger(form.user), "view_submission", view=modal.view()):
            case {"response_action": "errors", "errors": errors} if errors.keys() <= labels.keys():
                return {labels[block]: text for block, text in errors.items()}
            case {"response_action": "update", "view": view}:
                with self._recording("view_submission"):
                    modal.show(view)
                    return {}
            case None:
                pass
            case ack if ack in ({}, {"response_action": "clear"}):
                modal.closed = True
                return {}
            case ack:
                self.violations.append(f"view_submission: cannot show {ack}")
        return {form.title: "We had some trouble connecting. Try again?"}

    async def choose(self, form, label, option):
        """Picks from a select that has `dispatch_action`, and waits for the form to be updated."""
        modal, before = self.modals[form.raw["id"]], form.raw["hash"]
        block = modal.inputs[label]
        assert block.get("dispatch_action"), f"{label} tells the app nothing until it is submitted"
        modal.enter(label, option)
        ids = {"block_id": block["block_id"], "action_id": block["element"]["action_id"]}
        await self._interact(
            Trigger(form.user),
            "block_actions",
            actions=[{**modal.state(block), **ids, "action_ts": self.new_ts()}],
            container={"type": "view", "view_id": modal.id},
            view=modal.view(),
        )
        await _until(lambda: form.raw["hash"] != before, self.deadline)

    # Faults

    def fail(self, call, fault, **plan):
        """`call` may also be any other method's name. Retry-After comes in whole seconds."""
        self.faults.add(call, fault, **plan)

    def hold(self, call, **plan):
        return self.faults.hold(call, **plan)

    async def delete(self, message):
        """Deletes one message. A root with replies leaves a tombstone, which still takes more."""
        await self._announce(self.remove(self.posts[message.id]))

    async def delete_thread(self, thread, *, event=True):
        posts = [self.posts[thread], *self.replies(thread)]
        events = [each for post in posts for each in self.remove(post)]
        for each in events if event else []:
            await self._announce([each])

    async def close_channel(self, channel):
        self.channels[channel].archived = True
        await self._announce([self._about(channel, "channel_archive")])

    async def remove_app(self, channel):
        self.channels[channel].joined = False
        await self._announce([self._about(channel, "channel_left")])

    def _about(self, channel, kind):
        return {"type": kind, "channel": channel, "event_ts": self.new_ts()}

    def refuse_sockets(self, refuse=True):
        """Meanwhile, the addresses that the app has been given expire."""
        self.sockets.refusing = refuse
        self.sockets.address += 1

    def replace_token(self):
        self.env["SLACK_BOT_TOKEN"] = self._server.bot_token = f"xoxb-{uuid.uuid4()}"

    async def drop_connections(self):
        await self.sockets.drop()

    # Reaching the app

    @contextlib.contextmanager
    def _recording(self, name):
        try:
            yield
        except Refused as refusal:
            refusal.record(name, self.violations)

    def echo(self, events):
        """Tells the app of its own deeds, without holding up the answer to its call."""
        self._echoes.add(task := asyncio.create_task(self._announce(events)))
        task.add_done_callback(self._echoes.discard)

    async def _announce(self, events, first=0):
        await asyncio.gather(*(self._deliver(e, first) for e in events if self._reaches_app(e)))

    def _reaches_app(self, event):
        name = event["type"]
        if name == "message":
            name = "message." + event["channel_type"].replace("channel", "channels")
        return (
            (self.request_url or self.sockets.installed)
            and (self.channels[event["channel"]].joined or name == "channel_left")
            and name in self.subscriptions
            and self.granted(EVENT_SCOPES[name])
        )

    async def _deliver(self, event, first):
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": APP,
            "event": event,
            # The same on each retry, but different for `message` and `app_mention`.
            "event_id": f"Ev{event['type'][0].upper()}{event['event_ts'].replace('.', '')}",
            "event_time": int(float(event["event_ts"])),
            "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}],
        }
        for retry in range(first, RETRIES + 1):
            if await self._send("events_api", payload, retry) is not None:
                return

    async def _interact(self, trigger, kind, **fields):
        name = self.users[trigger.user].lower()
        user = {"id": trigger.user, "username": name, "name": name}
        user["team_id"] = self.team_of(trigger.user)
        payload = {"type": kind, "team": {"id": TEAM, "domain": "acme"}, "user": user, **fields}
        return await self._ask(trigger, "interactive", payload)

    async def _ask(self, trigger, kind, payload):
        self.triggers[key := self.new_ts()] = trigger
        payload = {**payload, "api_app_id": APP, "trigger_id": key}
        if trigger.channel:
            payload["response_url"] = f"{self.url}/respond/{key}"
        if (ack := await self._send(kind, payload)) is None:
            what = payload.get("type", "command")
            self.violations.append(f"{what}: not acknowledged in {self.deadline} s")
        return ack

    async def _send(self, kind, payload, retry=0):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.deadline):
                if self.http:
                    return await send_request(self.request_url, kind, payload, retry)
                return await self.sockets.send(kind, payload, retry)


async def _until(condition, seconds):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
