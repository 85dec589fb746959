"""The servers' state: simcord's backend, with a real clock and Discord's rules for threads."""

import json
from datetime import UTC, datetime, timedelta

from simcord._clock import Clock
from simcord.backend import Backend, errors, permissions, serializers
from simcord.backend.cdn import CDN_BASE
from simcord.backend.models import Message
from simcord.backend.state import DEFAULT_EVERYONE_PERMISSIONS
from simcord.enums import ChannelType, MessageType

HAS_THREAD = 1 << 5
REQUIRE_TAG = 1 << 4
GATEWAY_MESSAGE_CONTENT_LIMITED = 1 << 19


def check_length(field, value, most):
    if not isinstance(value, str) or not value.strip() or len(value) > most:
        raise errors.invalid_form_body(f"{field}: Must be between 1 and {most} in length")


class WallClock(Clock):
    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self.elapsed)


class World(Backend):
    def __init__(self, screen, bot_permissions, content_intent):
        super().__init__(clock=WallClock())
        self.screen = screen
        self.content_intent = content_intent  # the switch in the developer portal
        self.application_flags = GATEWAY_MESSAGE_CONTENT_LIMITED if content_intent else 0
        self.is_public = False  # the switch Public Bot
        self.tags_required = set()  # ids of forums
        self.url = None  # known once the server listens
        self.history_page = 100
        self.refused_syncs = 0  # how many of the next command syncs fail
        self.nonces = {}  # nonce -> (when it is forgotten, the answer to its first post)
        self.bot_user.name = "Greenroom"
        self.guild = self.create_guild("Team")
        self.bot_role = next(role for role in self.guild.roles.values() if role.managed)
        self.bot_role.permissions = bot_permissions
        # The bot would inherit from @everyone, which would hide a permission that it forgot.
        self.guild.everyone_role.permissions = 0
        self.people = self.create_role(
            self.guild.id, "People", permissions=DEFAULT_EVERYONE_PERMISSIONS
        )

        # A stranger's server, which is kept out of sight until they add the app.
        self.outside = self.create_guild("Elsewhere")
        self.outside_channel = self.create_channel(self.outside.id, "lobby")
        del self.guilds[self.outside.id]

    def join(self, name, *, bot=False):
        user = self.make_user(name, bot=bot)
        self.add_member(self.guild.id, user.id, roles=[self.people.id], announce=True)
        return user.id

    def join_outside(self, name):
        guild, user = self.outside, self.make_user(name)
        if guild.id not in self.guilds:
            self.guilds[guild.id] = guild
            guild.members[self.bot_user.id].joined_at = self.now_iso()
            joined = dict(serializers.guild_create_payload(self, guild))
            joined.pop("unavailable", None)  # which is how a new server is told from a known one
            self.emit("GUILD_CREATE", joined)
        self.add_member(guild.id, user.id, announce=True)
        return user.id

    def encode(self, payload):
        """JSON for the wire, with attachments at our own address."""
        return json.dumps(self._complete(payload)).replace(CDN_BASE, self.url)

    def _complete(self, payload):
        """Adds what simcord lacks: whose a role, webhook or webhook post is, and forums' flags."""
        match payload:
            case list():
                return [self._complete(item) for item in payload]
            case {"managed": True}:
                return payload | {"tags": {"bot_id": str(self.bot_user.id)}}
            case {"webhook_id": hook} | {"type": 1, "token": _, "id": hook} if self._is_ours(hook):
                return payload | {"application_id": str(self.application_id)}
            case {"available_tags": _, "id": forum} if int(forum) in self.tags_required:
                return payload | {"flags": REQUIRE_TAG}
            case dict():
                return {key: self._complete(value) for key, value in payload.items()}
        return payload

    def _is_ours(self, webhook_id):
        webhook = self.webhooks.get(int(webhook_id))
        return not webhook or webhook.creator_id == self.bot_user.id

    # Threads

    def create_thread(self, parent_id, name, owner_id, *, message_id=None, broadcast=True, **rest):
        parent = self.get_channel(parent_id)
        if parent.type not in (ChannelType.TEXT, ChannelType.FORUM):
            raise errors.cannot_execute_on_channel_type()
        check_length("name", name, 100)
        if message_id in self.channels:
            raise errors.BackendError(
                400, 160004, "A thread has already been created for this message"
            )
        # simcord's announcement includes "started a thread", which suits only a bare thread.
        bare = parent.type == ChannelType.TEXT and not message_id
        thread = super().create_thread(
            parent_id, name, owner_id, message_id=message_id, broadcast=broadcast and bare, **rest
        )
        if broadcast and not bare:
            self.announce_thread_create(thread)
        if message_id:
            self._link(thread, self.get_message(parent_id, message_id))
        return thread

    def _link(self, thread, source):
        """A thread doesn't hold the message that it began under, only an empty pointer to it."""
        source.flags |= HAS_THREAD
        self.emit("MESSAGE_UPDATE", serializers.message_payload(self, source))
        pointer = Message(
            self.snowflake(),
            thread.id,
            thread.owner_id,
            timestamp=self.now_iso(),
            type=MessageType.THREAD_STARTER_MESSAGE,
            reference={
                "guild_id": str(thread.guild_id),
                "channel_id": str(source.channel_id),
                "message_id": str(source.id),
            },
        )
        super().commit_message(pointer)

    def set_thread(self, thread_id, **state):
        self.edit_channel(thread_id, {}, thread_metadata=state)

    def require_active(self, channel):
        if channel.is_thread and channel.thread_metadata.archived:
            raise errors.BackendError(400, 50083, "Thread is archived")

    def require_unlocked(self, channel, user_id):
        if channel.is_thread and channel.thread_metadata.locked:
            held = self.compute_permissions(channel.guild_id, user_id, channel.id)
            if not held & permissions.flag("manage_threads"):
                raise errors.BackendError(403, 160005, "Thread is locked")

    # Messages. Posts, webhooks and answers to interactions all end up here.

    def commit_message(self, message, *, broadcast=True):
        channel = self.get_channel(message.channel_id)
        if channel.type == ChannelType.FORUM and not message.is_ephemeral:
            raise errors.BackendError(400, 50008, "Cannot send messages in a non-text channel")
        if channel.is_thread and not message.is_ephemeral:
            self.require_unlocked(channel, message.author_id)
            if channel.thread_metadata.archived:
                self.set_thread(channel.id, archived=False)
            in_forum = self.channels[channel.parent_id].type == ChannelType.FORUM
            if in_forum and not channel.message_count:
                message.id = channel.id
        # Discord trims, so a post read back is not always the text that was sent.
        message.content = message.content.strip()
        super().commit_message(message, broadcast=broadcast)
        if message.system_metadata is None:
            self.screen.show(self, message)
        return message

    def edit_message(self, channel_id, message_id, fields):
        message = self.get_message(channel_id, message_id)
        if not message.is_ephemeral:
            self.require_active(self.channels[channel_id])
            self.require_unlocked(self.channels[channel_id], message.author_id)
        if fields.get("content"):
            fields = fields | {"content": fields["content"].strip()}
        super().edit_message(channel_id, message_id, fields)
        self.screen.show(self, message, fields)
        return message

    def add_reaction(self, channel_id, message_id, emoji, user_id):
        self.require_active(self.channels[channel_id])
        super().add_reaction(channel_id, message_id, emoji, user_id)
        if user_id == self.bot_user.id:
            self.screen.heard.append(str(message_id))

    def delete_message(self, channel_id, message_id):
        super().delete_message(channel_id, message_id)
        self.screen.remove({message_id})

    def delete_channel(self, channel_id):
        self.screen.remove(self.messages[channel_id])
        super().delete_channel(channel_id)
