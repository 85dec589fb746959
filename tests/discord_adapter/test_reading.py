"""What the agents are given of Replies, forwards, links and forum posts."""

import pytest

from adapters.chat.platform import RejectedError
from adapters.discord import cdn
from bot.app.attachments import MOST_BYTES
from tests.support import eventually

ALERT = {"title": "API down", "fields": [{"name": "Failing", "value": "12"}]}


def given(model, request=0):
    return "\n".join(str(message["content"]) for message in model.requests[request].messages)


def link(chat, message):
    channel = message.thread or message.channel
    return f"https://discord.com/channels/{chat.workspace}/{channel}/{message.id}"


async def test_a_reply_brings_the_alert_that_it_answers_with_its_files(team, chat, model):
    await team.serve()
    alert = await chat.other_bot_says("", embeds=[ALERT], files={"api.log": b"pool exhausted"})
    asked = await chat.reply(team.kim, alert, f"{chat.mention} what caused this?")
    await team.ended(asked.id)
    quote = "In reply to this message from Other bot:\n> [File: api.log]\n>\n> **API down**\n"
    assert f"{quote}> Failing: 12" in given(model)
    assert "pool exhausted" in given(model)


async def test_a_table_and_a_forwarded_alert_arrive_whole(team, chat, model):
    await team.serve()
    forward = {"title": "API down", "fields": {"Healthy": 0, "Failing": 12, "Retries": 0}}
    table = [["Host", "Load"], ["a", 9]]
    asked = await chat.say_rich(team.kim, f"{chat.mention} Why?", table=table, forward=forward)
    await team.ended(asked.id)
    assert "| Host | Load |\n| --- | --- |\n| a | 9 |" in given(model)
    assert "> > Healthy: 0\n> > Failing: 12\n> > Retries: 0" in given(model)


async def test_a_thread_is_read_with_components_and_names(team, chat, model):
    await team.serve()
    role = chat.add_group("On call", [])
    text = {"type": 10, "content": f"<@&{role}> see <#{chat.channel}>"}
    alert = await chat.other_bot_says("", components=[text], flags=1 << 15)
    # A kind that came after discord.py's release.
    chat.world.get_message(int(chat.channel), int(alert.id)).components.append({"type": 99})
    thread = await chat.start_thread(alert)
    await team.ended(await team.mention("What now?", thread=thread))
    assert "Other bot: @On call see #general\n\n[Not read: a component of type 99]" in given(model)
    assert team.find(thread, "I could not read a component of type 99. Paste its text")


async def test_a_link_is_read_only_within_the_channel(team, chat, model):
    await team.serve()
    near = await chat.say(team.lee, "The pool has 5 slots")
    far = await chat.say(team.lee, "Salaries", channel=chat.add_channel("managers"))
    gone = await chat.say(team.lee, "Oops")
    chat.world.delete_message(int(chat.channel), int(gone.id))
    thread = await team.mention(" ".join(link(chat, each) for each in (near, far, gone)))
    await team.ended(thread)
    assert "Linked message from Lee:\n> The pool has 5 slots" in given(model)
    assert "Salaries" not in given(model)
    assert team.find(thread, "which is in another channel. Forward it here.")
    assert team.find(thread, "(the message was deleted)")


async def test_a_forum_posts_title_is_read(team, chat, model):
    await team.serve()
    forum = chat.add_forum("ideas")
    post = await chat.forum_post(team.kim, forum, "Shard orders?", f"{chat.mention} duo: Go")
    await team.ended(post.thread)
    assert "Title of the post: Shard orders?" in given(model)


async def test_a_reply_to_a_turn_is_not_read_back(team, chat, model):
    thread = await team.mention("Go")
    await team.ended(thread)
    await chat.reply(team.kim, chat.thread(thread)[1], f"{chat.mention} Why?")
    await eventually(lambda: len(model.requests) > 2)
    assert "Why?" in given(model, 2)
    assert "In reply to" not in given(model, 2)


async def test_a_download_stops_soon_after_the_largest_size_and_names_a_failure(chat):
    [file] = chat.world.store_attachments(1, [("huge.png", bytes(3 * MOST_BYTES))])
    url = chat.world.encode(file["url"]).strip('"')
    assert MOST_BYTES < len(await cdn.download(url)) < 2 * MOST_BYTES
    with pytest.raises(RejectedError, match="Discord answered 404"):
        await cdn.download(f"{url}.gone")
