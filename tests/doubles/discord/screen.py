"""What people see of each post and edit, and whom it notifies."""

import re

from simcord.backend.models import AllowedMentions
from simcord.components import SUPPRESS_EMBEDS_FLAG, component_mentions, walk_components
from simcord.enums import ComponentType

from tests.doubles.chat import Message

LOADING = 1 << 7  # "Greenroom is thinking…"
URL = re.compile(r"<https?://[^\s>]+>|(https?://[^\s<>)]+)")


class Screen:
    def __init__(self):
        self.messages, self.private, self.pings, self.previews = [], [], [], []
        self.heard, self.writing = [], []
        self.shown = {}  # message id -> Message
        self._pinged = {}
        self.buttons = {}  # (message id, label) -> the button and its message's components then

    def show(self, world, message, changes=None):
        """Takes in a new message, or one edited with `changes`."""
        if message.flags & LOADING:
            return
        webhook = world.webhooks.get(message.webhook_id)
        from_app = (webhook.creator_id if webhook else message.author_id) == world.bot_user.id
        if from_app and not message.flags & SUPPRESS_EMBEDS_FLAG:
            self.previews += filter(None, URL.findall(message.content))
        if message.is_ephemeral:
            self.private.append((message.interaction_metadata["user"]["id"], _text(message)))
            return
        if from_app:
            pinged = self._pinged.setdefault(message.id, [])  # an edit repeats no notification
            new = [
                p for p in _pings(vars(message) if changes is None else changes) if p not in pinged
            ]
            self.pings += new
            pinged += new
        if shown := self.shown.get(message.id):
            shown.edits += 1
        else:
            shown = self._add(world, message, from_app)
        buttons = {
            part.get("label"): part
            for part in walk_components(message.components)
            if part["type"] == ComponentType.BUTTON and not part.get("disabled")
        }
        for label, button in buttons.items():
            self.buttons[message.id, label] = button, message.components
        shown.text = _text(message)
        shown.buttons = list(buttons)
        shown.files = {file["filename"]: world.cdn.get(file["url"]) for file in message.attachments}

    def remove(self, ids):
        self.messages[:] = [shown for shown in self.messages if int(shown.id) not in ids]

    def _add(self, world, message, from_app):
        channel = world.channels[message.channel_id]
        shown = self.shown[message.id] = Message(
            id=str(message.id),
            channel=str(channel.permission_channel_id()),
            thread=str(channel.id) if channel.is_thread else None,
            author=message.author_name or world.users[message.author_id].name,
            text="",
            from_app=from_app,
            picture=message.author_avatar,
        )
        self.messages.append(shown)
        return shown


def _text(message):
    parts = [message.content, component_mentions(message.components)]
    for embed in message.embeds:
        parts += [embed.get("title"), embed.get("description")]
        parts += [field[key] for field in embed.get("fields", []) for key in ("name", "value")]
        parts.append(embed.get("footer", {}).get("text"))
    return "\n".join(filter(None, parts))


def _pings(sent):
    """Assumes the worst: that the server lets the app mention every role and @everyone."""
    allowed = sent.get("allowed_mentions") or AllowedMentions()
    text = f"{sent.get('content') or ''}\n{component_mentions(sent.get('components') or [])}"
    pings = [user for user in re.findall(r"<@!?(\d+)>", text) if allowed.allows_user(int(user))]
    pings += [role for role in re.findall(r"<@&(\d+)>", text) if allowed.allows_role(int(role))]
    if allowed.everyone:
        pings += re.findall(r"@everyone|@here", text)
    if allowed.replied_user and sent.get("reply_author_id"):
        pings.append(str(sent["reply_author_id"]))
    return dict.fromkeys(pings)
