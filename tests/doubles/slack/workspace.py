"""The people, channels and messages in the workspace, and the events that changes to them cause."""

import copy
import itertools
import mimetypes
import secrets
import time
from dataclasses import dataclass, field
from urllib.parse import quote

from tests.doubles.chat import Chat, Message
from tests.doubles.slack import content
from tests.doubles.slack.limits import Refused

TEAM, APP, BOT, BOT_USER = "T0GREENROOM", "A0GREENROOM", "B0GREENROOM", "U0GREENROOM"
OTHER_BOT, OTHER_BOT_USER, OTHER_APP = "B0OTHERBOT", "U0OTHERBOT", "A0OTHERBOT"
OUTSIDE_TEAM = "T0OUTSIDE"
SCOPES = (
    *("chat:write", "chat:write.customize", "app_mentions:read", "commands"),
    *("channels:history", "channels:read", "groups:history", "groups:read", "im:history"),
    *("files:read", "files:write", "users:read", "usergroups:read"),
    *("mpim:history", "reactions:write"),
)
MEDIA_TYPES = {  # that not every system knows
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "log": "text/plain",
    "webp": "image/webp",
}
TOMBSTONE = {
    "type": "message",
    "subtype": "tombstone",
    "user": "USLACKBOT",
    "text": "This message was deleted.",
    "hidden": True,
}


@dataclass
class Channel:
    name: str
    kind: str = "channel"  # or "im" or "mpim"
    private: bool = False
    archived: bool = False
    joined: bool = True
    members: list | None = None  # None: everyone


@dataclass
class Post:
    seen: Message
    wire: dict  # the same message as the API gives it
    unfurl: bool = False
    deleted: bool = False
    buttons: dict = field(default_factory=dict)  # every button that it has ever had, by label
    events: list = field(default_factory=list)  # what announced it


def with_ids(blocks):
    """Slack makes up the ids that an app leaves out."""
    blocks = copy.deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", secrets.token_hex(3))
        controls = block.get("elements", []) if block["type"] == "actions" else []
        for control in filter(None, [*controls, block.get("element"), block.get("accessory")]):
            control.setdefault("action_id", secrets.token_hex(3))
    return blocks


class Workspace(Chat):
    """Methods that change a message return the events for it, and leave sending to the caller."""

    name = "slack"
    mention = f"<@{BOT_USER}>"
    workspace, outside_workspace, other_bot = TEAM, OUTSIDE_TEAM, OTHER_BOT
    url: str

    def __init__(self):
        self.messages, self.private, self.pings, self.previews = [], [], [], []
        self.violations, self.calls = [], []
        self.heard, self.writing, self.homes = [], [], {}
        self.history_page = 1000
        self.enterprise = None  # the organisation's id, in Enterprise Grid
        self.accounts = {}  # user -> what users.info says of them that is not the usual
        self.strips_metadata = False  # and rewrites the links and emoji in a post's text
        self.scopes, self.scopes_used = set(SCOPES), set()
        self.users = {BOT_USER: "Greenroom", OTHER_BOT_USER: "Other bot"}
        self.groups, self.handles, self.channels, self.directs = {}, {}, {}, {}
        self.posts = {}  # by ts, oldest first, deleted ones too
        self.files, self.contents = {}, {}  # by file id
        self._serial = itertools.count(1)
        self._micros = 0
        self.channel = self.add_channel("general")
        self.outside_channel = self.add_channel("partners")

    def new_id(self, prefix):
        return f"{prefix}{next(self._serial):010}"

    def new_ts(self):
        self._micros = max(self._micros + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._micros, 10**6))

    def add_user(self, name, **account):
        self.users[user := self.new_id("U")] = name
        self.accounts[user] = account
        return user

    def add_outsider(self, name):
        return self.add_user(name, team_id=OUTSIDE_TEAM)

    def team_of(self, user):
        return self.accounts.get(user, {}).get("team_id", TEAM)

    def add_group(self, name, members):
        self.set_members(group := self.new_id("S"), members)
        self.handles[group] = name
        return group

    def set_members(self, group, members):
        self.groups[group] = list(members)

    def add_channel(self, name):
        self.channels[channel := self.new_id("C")] = Channel(name)
        return channel

    def add_private_channel(self, name, members):
        self.channels[channel := self.new_id("C")] = Channel(name, private=True, members=members)
        return channel

    def direct_channel(self, user):
        if user not in self.directs:
            self.directs[user] = self.new_id("D")
            self.channels[self.directs[user]] = Channel("directmessage", "im")
        return self.directs[user]

    def group_channel(self):
        """A group direct message that the app is in. Its id looks like any channel's."""
        self.channels[channel := self.new_id("C")] = Channel("mpdm-group-1", "mpim", private=True)
        return channel

    def add_file(self, name, user, size):
        file, suffix = self.new_id("F"), name.rpartition(".")[2].lower()
        media_type = MEDIA_TYPES.get(suffix) or mimetypes.guess_type(name)[0]
        url = f"{self.url}/files/{file}/{quote(name, safe='')}"
        self.files[file] = {
            "id": file,
            "name": name,
            "title": name,
            "user": user,
            "size": size,
            "mimetype": media_type or "application/octet-stream",
            "url_private": url,
            "url_private_download": url,
            "permalink": url,
        }
        return file

    def granted(self, scope):
        self.scopes_used.add(scope)
        return scope in self.scopes

    def need(self, scope):
        if not self.granted(scope):
            provided = ",".join(sorted(self.scopes))
            raise Refused("missing_scope", f"needs {scope}", needed=scope, provided=provided)

    def find(self, channel, ts):
        post = self.posts.get(ts)
        return post if post and not post.deleted and post.seen.channel == channel else None

    def replies(self, ts):
        return [p for p in self.posts.values() if p.seen.thread == ts and not p.deleted]

    def wire(self, post):
        """A message with what Slack adds to the root of a thread."""
        if not (replies := self.replies(ts := post.seen.id)):
            return dict(post.wire)
        latest = replies[-1].seen.id
        return {**post.wire, "thread_ts": ts, "reply_count": len(replies), "latest_reply": latest}

    def add(self, channel, thread, author, wire, *, broadcast=False):
        team = self.team_of(wire.get("user"))
        wire = {"type": "message", "ts": self.new_ts(), "team": team, **wire}
        if channel == self.outside_channel or team != TEAM:
            wire |= {"user_team": team, "source_team": team}
        seen = Message(wire["ts"], channel, None, author, "", from_app=wire.get("bot_id") == BOT)
        # A reply to a message that has gone is no error: it lands in the channel.
        if parent := self.find(channel, thread):
            seen.thread = wire["thread_ts"] = parent.seen.thread or thread
            if broadcast:
                seen.broadcast, wire["subtype"] = True, "thread_broadcast"
        seen.picture = next(iter(wire.get("icons", {}).values()), None)
        seen.files = {file["name"]: self.contents[file["id"]] for file in wire.get("files", [])}
        post = self.posts[seen.id] = Post(seen, wire)
        self.messages.append(seen)
        self._render(post)
        event = {**wire, "channel": channel, "event_ts": seen.id}
        post.events += [{**event, "channel_type": self.channels[channel].kind}]
        post.events += self.app_mention(post, seen.id)
        return post

    def app_mention(self, post, event_ts):
        channel = post.seen.channel
        if self.mention not in post.wire["text"] or self.channels[channel].kind == "im":
            return []
        wire = {k: v for k, v in post.wire.items() if k != "subtype" or v == "bot_message"}
        return [{**wire, "type": "app_mention", "channel": channel, "event_ts": event_ts}]

    def change(self, post, wire):
        previous, post.wire = self.wire(post), wire
        self._render(post)
        return [self._notice(post, "message_changed", previous, message=self.wire(post))]

    def remove(self, post):
        seen, previous = post.seen, self.wire(post)
        self.messages[:] = [message for message in self.messages if message is not seen]
        if self.replies(seen.id):
            post.wire = {**TOMBSTONE, "ts": seen.id}
            return [self._notice(post, "message_changed", previous, message=self.wire(post))]
        post.deleted = True
        events = [self._notice(post, "message_deleted", previous, deleted_ts=seen.id)]
        root = self.find(seen.channel, seen.thread)
        if root and root.wire.get("subtype") == "tombstone" and not self.replies(seen.thread):
            events += self.remove(root)
        return events

    def _render(self, post):
        if blocks := post.wire.pop("blocks", None):
            post.wire["blocks"] = with_ids(blocks)
        buttons = content.buttons(post.wire.get("blocks", []))
        post.buttons |= buttons
        post.seen.text, post.seen.buttons = content.shown(post.wire), list(buttons)

    def _notice(self, post, subtype, previous, **fields):
        ts, channel = self.new_ts(), post.seen.channel
        return {
            "type": "message",
            "subtype": subtype,
            "hidden": True,
            "ts": ts,
            "event_ts": ts,
            "channel": channel,
            "channel_type": self.channels[channel].kind,
            "previous_message": previous,
            **fields,
        }
