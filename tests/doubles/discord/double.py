"""What a test does in Discord."""

import asyncio
from contextlib import nullcontext
from unittest import mock

from discord import Permissions
from simcord.backend import serializers
from simcord.backend.models import AllowedMentions, Overwrite
from simcord.backend.permissions import flag
from simcord.enums import ChannelType, OverwriteType
from simcord.interactions import parse_option_input

from tests.doubles.chat import Chat
from tests.doubles.discord.gateway import Gateway
from tests.doubles.discord.interactions import Interactions, opened_form
from tests.doubles.discord.screen import Screen
from tests.doubles.discord.server import API, Server
from tests.doubles.discord.world import World

TOKEN = "discord-test-token"
REPLY, FORWARD = 0, 1
PERMISSIONS = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    read_message_history=True,
    attach_files=True,
    manage_webhooks=True,
    add_reactions=True,
).value


class Discord(Chat):
    """One server with the app in it. Of the privileged intents, only content can be on."""

    name = "discord"

    def __init__(self, *, content_intent=True, permissions=PERMISSIONS):
        screen = Screen()
        world = self.world = World(screen, permissions, content_intent)
        self.gateway = Gateway(world, TOKEN)
        self.server = Server(world, self.gateway)
        self.messages, self.private = screen.messages, screen.private
        self.pings, self.previews = screen.pings, screen.previews
        self.calls, self.violations = self.server.calls, self.server.violations
        self.interactions = Interactions(world, self.violations)
        self.mention = f"<@{world.bot_user.id}>"
        self.role_mention = f"<@&{world.bot_role.id}>"  # which people pick by mistake
        self.channel = self.add_channel("general")
        self.heard, self.writing = screen.heard, screen.writing
        self.other_bot = str(world.join("Other bot", bot=True))
        self.workspace, self.outside_workspace = str(world.guild.id), str(world.outside.id)
        self.outside_channel = str(world.outside_channel.id)

    async def __aenter__(self):
        await self.server.start()
        self.env = {"DISCORD_TOKEN": TOKEN, "DISCORD_API_URL": self.world.url + API}
        return self

    async def __aexit__(self, *error):
        await self.server.stop()

    @property
    def connections(self):
        return len(self.gateway.ready)

    @property
    def webhooks(self):
        return len(self.world.webhooks)

    @property
    def history_page(self):
        return self.world.history_page

    @history_page.setter
    def history_page(self, size):
        self.world.history_page = size

    # The server

    def add_user(self, name):
        return str(self.world.join(name))

    def add_outsider(self, name):
        """The first one adds the app to a server of their own."""
        return str(self.world.join_outside(name))

    def add_group(self, name, members, *, mentionable=True):
        group = str(self.world.create_role(self.world.guild.id, name, mentionable=mentionable).id)
        self.set_members(group, members)
        return group

    def set_members(self, group, members):
        world = self.world
        for user in world.guild.members:
            change = world.add_member_role if str(user) in members else world.remove_member_role
            change(world.guild.id, user, int(group))

    def add_channel(self, name):
        return str(self.world.create_channel(self.world.guild.id, name).id)

    def add_private_channel(self, name, members):
        world, view = self.world, flag("view_channel")
        rules = [Overwrite(world.people.id, OverwriteType.ROLE, deny=view)]
        rules += [Overwrite(int(each), OverwriteType.MEMBER, allow=view) for each in members]
        return str(world.create_channel(world.guild.id, name, overwrites=rules).id)

    def add_private_thread(self, user):
        world, kind = self.world, ChannelType.PRIVATE_THREAD
        thread = world.create_thread(int(self.channel), "Quiet", int(user), type=kind)
        world.add_thread_member(thread.id, world.bot_user.id)
        return str(thread.id)

    def add_forum(self, name, *, required_tags=None):
        """`required_tags` maps each tag's name to whether only moderators may apply it."""
        world = self.world
        forum = world.create_channel(world.guild.id, name, type=ChannelType.FORUM, announce=False)
        for tag, moderated in (required_tags or {}).items():
            world.tags_required.add(forum.id)
            forum.available_tags.append(
                {"id": str(world.snowflake()), "name": tag, "moderated": moderated}
                | {"emoji_id": None, "emoji_name": None}
            )
        world.emit("CHANNEL_CREATE", serializers.channel_payload(world, forum))
        return str(forum.id)

    def add_voice_channel(self, name):
        return str(self.world.create_channel(self.world.guild.id, name, type=ChannelType.VOICE).id)

    def direct_channel(self, user):
        return str(self.world.get_dm_channel(int(user)).id)

    # People

    async def say(self, user, text, *, channel=None, thread=None, files=None, **parts):
        """`parts` are simcord's names for the rest of a message, such as `embeds`."""
        where = int(thread or channel or self.channel)
        attachments = self.world.store_attachments(where, (files or {}).items())
        message = self.world.create_message(
            where, int(user), text, attachments=attachments, **parts
        )
        await self.gateway.flush()
        return self.world.screen.shown[message.id]

    async def reply(self, user, message, text, *, ping=True, files=None):
        """Discord's Reply, which is posted beside the message that it answers."""
        return await self.say(
            user,
            text,
            channel=message.thread or message.channel,
            files=files,
            reference=_reference(message, REPLY),
            allowed_mentions=AllowedMentions(replied_user=ping),
        )

    async def forward(self, user, message, **where):
        return await self.say(user, "", reference=_reference(message, FORWARD), **where)

    async def say_rich(self, user, text, *, table=None, forward=None, files=None, thread=None):
        """A forward has no text, so that follows: in a channel, as a Reply to the forward."""
        if table:
            rows = [table[0], ["---"] * len(table[0]), *table[1:]]
            lines = (f"| {' | '.join(map(str, row))} |" for row in rows)
            text = "\n".join([text, "```", *lines, "```"])
        if forward:
            fields = [{"name": k, "value": str(v)} for k, v in forward["fields"].items()]
            embeds = [{"type": "rich", "title": forward["title"], "fields": fields}]
            alert = await self.other_bot_says("", channel=self.add_channel("alerts"), embeds=embeds)
            forwarded = await self.forward(user, alert, thread=thread)
            if not thread:
                return await self.reply(user, forwarded, text, ping=False, files=files)
        return await self.say(user, text, thread=thread, files=files)

    async def forum_post(self, user, forum, title, text):
        thread = self.world.create_thread(int(forum), title, int(user))
        return await self.say(user, text, thread=thread.id)

    async def redeliver(self, message):
        self.world.announce_message_create(self._stored(message))
        await self.gateway.flush()

    async def start_thread(self, message):
        source = self._stored(message)
        name = source.content[:100] or "Thread"
        self.world.create_thread(source.channel_id, name, source.author_id, message_id=source.id)
        await self.gateway.flush()
        return message.id

    async def edit(self, message, text):
        source = self._stored(message)
        self.world.edit_message(source.channel_id, source.id, {"content": text})
        await self.gateway.flush()

    async def click(self, user, message, label, *, stale=False):
        assert stale or label in message.buttons, f"no {label!r} among {message.buttons}"
        return opened_form(await self.interactions.click(user, self._stored(message), label))

    async def command(self, user, text="", *, channel=None):
        name, *rest = text.split(maxsplit=1) or ["start"]
        values = {}
        if rest:
            _, leaf = self.interactions.subcommand(user, int(channel or self.channel), name)
            assert "options" in leaf, f"/greenroom {name} has no option for {rest[0]!r}"
            option = leaf["options"][0]
            values[option["name"]] = parse_option_input(name, option, rest[0])
        return await self.slash(user, name, channel, **values)

    async def slash(self, user, subcommand, /, channel=None, **options):
        """`/greenroom SUBCOMMAND` with named options. Returns the Form that it opened, if any."""
        where = int(channel or self.channel)
        return opened_form(await self.interactions.slash(user, where, subcommand, options))

    async def complete(self, user, subcommand, option, typed, /, channel=None, **others):
        """The names of the choices offered for a half-typed option."""
        values = others | {option: typed}
        where = int(channel or self.channel)
        record = await self.interactions.slash(user, where, subcommand, values, option)
        return [choice["name"] for choice in record.autocomplete_choices or []]

    async def message_action(self, user, message, name):
        return opened_form(
            await self.interactions.message_action(user, self._stored(message), name)
        )

    async def submit(self, form, values):
        # discord.py listens for a form only once its callback has returned. People are slower.
        await self.gateway.flush()
        await asyncio.sleep(0.05)
        return await self.interactions.submit(form, values)

    # Others

    async def other_bot_says(self, text, *, channel=None, thread=None, **parts):
        return await self.say(self.other_bot, text, channel=channel, thread=thread, **parts)

    def add_webhook(self, name):
        """Returns the id of a webhook that the server's owner made in the first channel."""
        return str(self.world.create_webhook(int(self.channel), name, self.world.guild.owner_id).id)

    async def webhook_says(self, webhook, text, **rest):
        return await self.say(webhook, text, webhook_id=int(webhook), **rest)

    async def preview_link(self, message):
        source = self._stored(message)
        source.embeds.append({"type": "link", "url": "https://example.com/"})
        self.world.emit("MESSAGE_UPDATE", serializers.message_payload(self.world, source))
        await self.gateway.flush()

    # Faults

    def fail(self, call, fault, **how):
        self.server.faults.add(call, fault, **how)

    def hold(self, call, **how):
        return self.server.faults.hold(call, **how)

    def archive_thread(self, thread):
        self.world.set_thread(int(thread), archived=True)

    async def delete_thread(self, thread, *, event=True):
        with nullcontext() if event else mock.patch.object(self.world, "subscribers", []):
            self.world.delete_channel(int(thread))
        await self.gateway.flush()

    async def close_channel(self, channel):
        for thread in self.world.guild.thread_ids:
            if self.world.channels[thread].parent_id == int(channel):
                self.world.set_thread(thread, locked=True)
        await self.gateway.flush()

    def deny(self, permission, channel=None):
        """Takes a permission from the app in one channel, or in all."""
        world, role = self.world, self.world.bot_role
        if channel is None:
            left = role.permissions & ~flag(permission)
            world.edit_role(world.guild.id, role.id, {"permissions": left})
            return
        denied = sum(overwrite.deny for overwrite in world.get_channel(int(channel)).overwrites)
        overwrite = Overwrite(role.id, OverwriteType.ROLE, deny=denied | flag(permission))
        world.set_overwrite(int(channel), overwrite)

    def delete_webhooks(self, channel=None):
        for webhook in list(self.world.webhooks.values()):
            if channel in (None, str(webhook.channel_id)):
                self.world.delete_webhook(webhook.id)

    async def remove_app(self, channel):
        # A webhook needs no permission, so it would go on posting where the app can't look.
        self.delete_webhooks(channel)
        self.deny("view_channel", channel)
        await self.gateway.flush()

    async def drop_connections(self, *, resumable=True):
        """Unless `resumable`, clients must identify again, and lose the events in between."""
        self.gateway.drop()
        if not resumable:
            self.gateway.sessions.clear()

    def refuse_sockets(self, refuse=True):
        self.gateway.refusing = refuse

    def replace_token(self):
        self.env["DISCORD_TOKEN"] = self.gateway.token = f"{self.gateway.token}-new"

    def _stored(self, message):
        return self.world.get_message(int(message.thread or message.channel), int(message.id))


def _reference(message, kind):
    return {"type": kind, "channel_id": message.thread or message.channel, "message_id": message.id}
