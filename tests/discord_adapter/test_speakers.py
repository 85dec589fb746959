"""Which messages are mentions, and who is taken for a person."""

import pytest

from tests.discord_adapter.test_reading import given
from tests.support import eventually

HOUR = 3600


async def assert_ignored(team, chat, message):
    """A later mention is served in full, which leaves time for the earlier message."""
    await team.ended(later := await team.mention("Later"))
    assert message.id not in chat.heard
    assert chat.thread(message.id) == []
    assert later in chat.heard


async def notice_in_channel(team, chat):
    await team.mention("help")
    return (await eventually(lambda: [m for m in chat.messages if m.from_app]))[0]


async def test_a_reply_to_the_bot_is_a_mention_only_with_its_ping_on(team, chat):
    notice = await notice_in_channel(team, chat)
    quiet = await chat.reply(team.kim, notice, "Shard?", ping=False)
    await team.ended((await chat.reply(team.kim, notice, "Shard?")).id)
    await assert_ignored(team, chat, quiet)


async def test_a_mention_in_code_is_none(team, chat):
    await team.serve()
    await assert_ignored(team, chat, await chat.say(team.kim, f"Write `{chat.mention} Go`"))


async def test_a_mention_that_an_edit_adds_is_heard_once(team, chat, model):
    await team.serve()
    message = await chat.say(team.kim, "Shard?")
    await chat.edit(message, f"{chat.mention} Shard?")
    await team.ended(message.id)
    await chat.edit(message, f"{chat.mention} Shard now?")
    await chat.preview_link(message)
    await team.ended(await team.mention("Later"))
    assert len(model.requests) == 4


async def test_an_edit_of_an_old_message_is_not_heard(team, chat, monkeypatch):
    await team.serve()
    with monkeypatch.context() as patch:
        old = chat.world.snowflake() - (13 * HOUR * 1000 << 22)
        patch.setattr(chat.world, "snowflake", lambda: old)
        message = await chat.say(team.kim, "Shard?")
    await chat.edit(message, f"{chat.mention} Shard?")
    await assert_ignored(team, chat, message)


async def test_a_link_preview_is_no_edit(team, chat):
    missed = await chat.say(team.kim, f"{chat.mention} Shard?")
    await team.serve()
    await chat.preview_link(missed)
    await assert_ignored(team, chat, missed)


async def test_stop_is_found_among_other_mentions(team, chat, model):
    model.hold()
    thread = await team.mention("Go")
    await team.card(thread, "Stop")
    await chat.say(team.kim, f"<@{team.lee}> {chat.mention} stop", thread=thread)
    await team.ended(thread, "was stopped")


@pytest.mark.parametrize("listed", [True, False])
async def test_a_webhooks_mention_counts_only_if_it_is_listed(team, chat, model, listed):
    webhook = chat.add_webhook("Monitor")
    team.folder.config(access={"bots": [team.id(webhook)] if listed else []})
    await team.serve()
    embed = {"title": "API down", "footer": {"text": "eu-west"}}
    alert = await chat.webhook_says(webhook, f"{chat.mention} Why?", embeds=[embed])
    if not listed:
        return await assert_ignored(team, chat, alert)
    await team.ended(alert.id)
    assert "Why?\n\n**API down**\neu-west" in given(model)


async def test_a_listed_bots_reply_to_us_is_no_mention(team, chat):
    team.folder.config(access={"bots": [team.id(chat.other_bot)]})
    notice = await notice_in_channel(team, chat)
    reply = await chat.reply(chat.other_bot, notice, f"{chat.mention} Shard?")
    await assert_ignored(team, chat, reply)


async def test_our_own_webhook_is_not_heard_even_if_it_is_listed(team, chat):
    webhook = chat.world.create_webhook(int(chat.channel), "Greenroom", chat.world.bot_user.id).id
    team.folder.config(access={"bots": [team.id(webhook)]})
    await team.serve()
    await assert_ignored(team, chat, await chat.webhook_says(webhook, f"{chat.mention} Go"))
    assert team.pinged() == [str(chat.world.bot_user.id)]
