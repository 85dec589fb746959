"""The Discord double works with real discord.py clients, and refuses what Discord refuses."""

import asyncio
import io
from contextlib import AsyncExitStack, contextmanager

import aiohttp
import discord
import pytest
import yarl
from discord import app_commands, ui
from discord.gateway import DiscordWebSocket
from discord.http import Route

from tests.doubles.discord import Discord
from tests.support import PATIENCE


class Bot(discord.Client):
    def __init__(self, *, content=True, **options):
        intents = discord.Intents(guilds=True, messages=True, message_content=content)
        super().__init__(intents=intents, guild_ready_timeout=0.01, **options)
        self.heard = asyncio.Queue()

    async def before_identify_hook(self, shard_id, *, initial=False):
        """Skips the five seconds that discord.py waits before it identifies again."""

    async def on_message(self, message):
        self.heard.put_nowait(message)

    async def hear(self):
        return await asyncio.wait_for(self.heard.get(), PATIENCE)


@pytest.fixture
async def chat(request, monkeypatch):
    async with Discord(**getattr(request, "param", {})) as chat:
        api = chat.env["DISCORD_API_URL"]
        async with aiohttp.request("GET", f"{api}/gateway") as response:
            gateway = yarl.URL((await response.json())["url"])
        monkeypatch.setattr(Route, "BASE", api)
        monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", gateway)
        yield chat


@pytest.fixture
async def connect(chat):
    async with AsyncExitStack() as stack:

        async def connect(**options):
            bot = Bot(**options)
            await bot.login(chat.env["DISCORD_TOKEN"])
            running = asyncio.create_task(bot.connect())
            stack.push_async_callback(asyncio.wait_for, running, 5)
            stack.push_async_callback(bot.close)
            await asyncio.wait_for(bot.wait_until_ready(), PATIENCE)
            return bot

        yield connect


@pytest.fixture
async def bot(connect):
    return await connect()


@pytest.fixture
def ann(chat):
    return chat.add_user("Ann")


@pytest.fixture
def channel(chat, bot):
    return bot.get_channel(int(chat.channel))


@pytest.fixture
async def thread(chat, bot, ann):
    await chat.say(ann, "Topic")
    return await (await bot.hear()).create_thread(name="Topic")


@contextmanager
def refused(code):
    with pytest.raises(discord.HTTPException) as caught:
        yield
    assert caught.value.code == code


async def test_a_mention_leads_to_a_thread_with_named_speakers(chat, bot, ann, channel):
    said = await chat.say(ann, f"{chat.mention} hi", files={"a log.txt": b"boom"})
    heard = await bot.hear()
    assert bot.user in heard.mentions
    assert await heard.attachments[0].read() == b"boom"
    assert channel.guild.self_role.mention == chat.role_mention

    thread = await heard.create_thread(name="Hi")
    with refused(160004):
        await heard.create_thread(name="Again")
    webhook = await channel.create_webhook(name="Greenroom")
    picture = "https://example.com/a.png"
    sent = await webhook.send(
        "One", username="Critic", avatar_url=picture, thread=thread, wait=True
    )
    await sent.edit(content="Two")
    await thread.send(file=discord.File(io.BytesIO(b"x"), "minutes.md"))

    turn, upload = chat.thread(said.id)
    assert (turn.author, turn.picture, turn.text, turn.edits) == ("Critic", picture, "Two", 1)
    assert (upload.channel, upload.files) == (chat.channel, {"minutes.md": b"x"})
    assert sent.application_id == bot.application_id
    assert chat.calls[-3:] == ["post", "edit", "upload"]
    assert chat.violations == []


async def test_forum_posts_and_direct_messages(chat, bot, ann):
    forum = chat.add_forum("ideas")
    post = await chat.forum_post(ann, forum, "Title", "Body")
    assert (post.channel, post.thread) == (forum, post.id)
    assert (await bot.hear()).channel.name == "Title"

    await chat.say(ann, "Psst", channel=chat.direct_channel(ann))
    await (await bot.hear()).channel.send("Yes?")
    assert (chat.messages[-1].channel, chat.messages[-1].thread) == (chat.direct_channel(ann), None)


async def test_history_comes_in_pages_and_starts_with_a_pointer(chat, ann, thread):
    for number in range(4):
        await chat.say(ann, str(number), thread=str(thread.id))
    chat.history_page = 2
    assert [m.content async for m in thread.history()] == ["3", "2"]
    pointer, first = [m async for m in thread.history(oldest_first=True)]
    assert (pointer.content, pointer.reference.resolved.content) == ("", "Topic")
    assert first.content == "0"


async def test_broken_limits_are_refused_and_noted(chat, channel):
    webhook = await channel.create_webhook(name="Greenroom")
    for _ in range(14):
        await channel.create_webhook(name="More")
    attempts = [
        (50035, channel.send("x" * 2001)),
        (50006, channel.send(" ")),
        (50035, channel.send("x", nonce="n" * 26)),
        (40005, channel.send(file=discord.File(io.BytesIO(bytes(10 * 2**20 + 1)), "big"))),
        (50035, channel.create_thread(name="x" * 101, type=discord.ChannelType.public_thread)),
        (50035, webhook.send("x", username="Discord expert")),
        (30007, channel.create_webhook(name="Sixteenth")),
    ]
    for code, attempt in attempts:
        with refused(code):
            await attempt
    assert len(chat.violations) == len(attempts)
    assert chat.messages == []


async def test_closed_places_refuse_without_blame(chat, connect, channel, thread):
    card = await thread.send("Card")
    webhook = await channel.create_webhook(name="Greenroom")
    for reopen in (thread.send("Wake"), thread.edit(archived=False)):
        chat.archive_thread(thread.id)
        assert (await connect()).get_channel(thread.id) is None
        with refused(50083):
            await card.edit(content="New")
        await reopen
        await card.edit(content="New")

    await chat.close_channel(chat.channel)
    with refused(160005):
        await webhook.send("x", thread=thread)
    await chat.delete_thread(thread.id, event=False)
    with refused(10003):
        await thread.send("x")
    chat.deny("manage_webhooks")
    with refused(50013):
        await channel.webhooks()
    await chat.remove_app(chat.channel)
    with refused(10015):
        await webhook.send("x")
    with refused(50001):
        await channel.send("x")
    assert [message.text for message in chat.messages] == ["Topic"]
    assert chat.violations == []


async def test_pings_and_previews(chat, ann, channel):
    group = chat.add_group("ops", [ann])
    text = f"<@{ann}> <@&{group}> @everyone https://a.example <https://b.example>"
    quiet = {"allowed_mentions": discord.AllowedMentions.none(), "suppress_embeds": True}
    message = await channel.send(text, **quiet)
    assert chat.pings == chat.previews == []
    await message.edit(content=text, suppress=False)
    assert chat.pings == [ann, group, "@everyone"]
    assert chat.previews == ["https://a.example"]


async def test_a_nonce_saves_a_bot_post_from_doubling_but_a_webhook_has_none(chat, channel):
    webhook = await channel.create_webhook(name="Greenroom")
    chat.fail("post", "bad_gateway", times=2)
    await asyncio.gather(channel.send("Card"), webhook.send("Turn"))
    assert sorted(message.text for message in chat.messages) == ["Card", "Turn", "Turn"]


async def test_rate_limits_and_lost_answers(chat, thread):
    chat.fail("post", "limited", seconds=0.05, channel=chat.channel)
    await thread.send("Late")
    chat.fail("post", "lost")
    with pytest.raises(aiohttp.ClientError):
        await thread.send("Lost")
    assert [message.text for message in chat.thread(str(thread.id))] == ["Late", "Lost"]
    assert chat.calls.count("post") == 3
    assert chat.violations == []


async def test_commands_complete_and_open_forms(chat, bot, ann):
    class Start(ui.Modal, title="Start"):
        topic = ui.Label(text="Topic", component=ui.TextInput())
        options = (discord.SelectOption(label="A", default=True), discord.SelectOption(label="B"))
        cast = ui.Label(text="Cast", component=ui.Select(options=list(options), max_values=2))

        async def on_submit(self, interaction):
            answer = f"{self.topic.component.value} {self.cast.component.values}"
            await interaction.response.send_message(answer, ephemeral=True)

    group = app_commands.Group(name="greenroom", description="Meetings")

    @group.command()
    async def start(interaction):
        await interaction.response.send_modal(Start())

    @group.command()
    async def use(interaction, space: str):
        await interaction.response.defer(ephemeral=True)
        await interaction.followup.send(f"Using {space}")

    @use.autocomplete("space")
    async def spaces(interaction, typed):
        return [app_commands.Choice(name=f"{typed}ate", value="debate")]

    tree = app_commands.CommandTree(bot)
    tree.add_command(group)
    await tree.sync()
    assert [command.name for command in await tree.fetch_commands()] == ["greenroom"]
    assert await chat.complete(ann, "use", "space", "deb") == ["debate"]

    form = await chat.command(ann)
    assert form.fields == {"Topic": None, "Cast": ["A", "B"]}
    assert form.values == {"Topic": "", "Cast": ["A"]}
    assert list(await chat.submit(form, {})) == ["Topic"]
    assert await chat.submit(form, {"Topic": "Tea"}) == {}
    done = asyncio.create_task(bot.wait_for("app_command_completion", timeout=5))
    await chat.command(ann, "use debate", channel=chat.direct_channel(ann))
    await done
    assert chat.private == [(ann, "Tea ['A']"), (ann, "Using debate")]
    assert chat.messages == chat.violations == []


async def test_every_connection_gets_a_click_and_one_may_answer(chat, bot, connect, ann, channel):
    bots = bot, await connect()
    await channel.send("Card", view=ui.View().add_item(ui.Button(label="Stop", custom_id="stop")))
    [card] = chat.messages
    clicking = asyncio.create_task(chat.click(ann, card, "Stop"))
    first, second = await asyncio.gather(*(b.wait_for("interaction", timeout=5) for b in bots))
    await first.response.edit_message(content="Stopped", view=None)
    with refused(40060):
        await second.response.defer()
    await clicking
    assert (card.text, card.buttons, chat.violations) == ("Stopped", [], [])

    clicking = asyncio.create_task(chat.click(ann, card, "Stop", stale=True))
    late = await bot.wait_for("interaction", timeout=5)
    chat.world.advance_clock(3)
    await clicking
    with refused(10062):
        await late.response.defer()
    assert chat.violations == ["Stop: no answer within 3 s"]


async def test_a_dropped_client_resumes_or_starts_anew(chat, bot, ann):
    await chat.drop_connections()
    assert chat.connections == 0
    await chat.say(ann, "Missed")
    assert (await bot.hear()).content == "Missed"

    await chat.drop_connections(resumable=False)
    await chat.say(ann, "Lost")
    await bot.wait_for("ready", timeout=5)
    assert (chat.connections, bot.heard.qsize()) == (1, 0)


@pytest.mark.parametrize("chat", [{"content_intent": False}], indirect=True)
async def test_a_bad_token_and_a_missing_intent(chat, connect, ann):
    async with Bot() as bot:
        with pytest.raises(discord.LoginFailure):
            await bot.login("wrong")
    async with Bot() as bot:
        with pytest.raises(discord.PrivilegedIntentsRequired):
            await bot.start(chat.env["DISCORD_TOKEN"])

    bot = await connect(content=False)
    for text, seen in (("Hello", ""), (chat.mention, chat.mention)):
        await chat.say(ann, text)
        assert (await bot.hear()).content == seen


async def test_a_forum_that_requires_a_tag_refuses_a_post_without_a_usable_one(chat, connect):
    forum_id = chat.add_forum("ideas", required_tags={"Solved": True, "Idea": False})
    forum = (await connect()).get_channel(int(forum_id))
    solved, idea = forum.available_tags
    assert forum.flags.require_tag
    with pytest.raises(discord.HTTPException, match="40067"):
        await forum.create_thread(name="Shard?", content="Go")
    with pytest.raises(discord.Forbidden):
        await forum.create_thread(name="Shard?", content="Go", applied_tags=[solved])
    await forum.create_thread(name="Shard?", content="Go", applied_tags=[idea])


async def test_the_first_outsider_adds_the_app_to_a_second_server(chat, connect):
    bot = await connect()
    assert [str(guild.id) for guild in bot.guilds] == [chat.workspace]
    joined = asyncio.create_task(bot.wait_for("guild_join", timeout=5))
    await chat.say(chat.add_outsider("Eve"), "Hello", channel=chat.outside_channel)
    assert str((await joined).id) == str((await bot.hear()).guild.id) == chat.outside_workspace
