"""Reading messages back from Slack."""

import asyncio

import pytest

from adapters.slack import api as slack_api
from bot.meeting.values import Place
from tests.doubles.slack import people
from tests.support import eventually


def read(api, message):
    return api.message(Place("slack", message.channel, message.id), message.id)


@pytest.fixture
def ann(chat):
    return chat.add_user("Ann")


async def test_a_table_and_a_forwarded_alert_reach_the_model(team, chat, model):
    await team.serve()
    alert = {"title": "API", "fields": {"Healthy": 0, "Failing": 12, "Retries": 0}}
    table = [["Region", "p99"], ["oslo", "90"], ["lima", "90"]]
    message = await chat.say_rich(team.kim, f"{chat.mention} Why?", table=table, forward=alert)
    await team.ended(message.id)
    for part in "| oslo | 90 |", "| lima | 90 |", "**Healthy**: 0", "**Retries**: 0":
        assert part in model.requests[0].text


async def test_ids_become_names_but_a_private_channel_keeps_its_secret(api, chat, ann):
    group, private = chat.add_group("sre", []), chat.add_private_channel("hr", [ann])
    said = await chat.say(ann, f"<@{ann}> <#{chat.channel}> <!subteam^{group}> <#{private}>")
    for _ in range(2):
        assert (await read(api, said)).text == f"@Ann #general @sre #{private}"
    assert chat.calls.count("conversations.info") == 2


async def test_a_message_link_is_read_from_a_preview_that_comes_late(api, chat, ann):
    linked = await chat.say(ann, "The disk is full", channel=chat.add_channel("ops"))
    said = await chat.say(ann, f"See {people.link(linked.channel, linked.id)}")
    reading = asyncio.create_task(read(api, said))
    await eventually(lambda: "users.info" in chat.calls)
    await chat.preview_link(said, of=linked)
    found = await reading
    assert "[Linked message: from Ann, in #ops" in found.more
    assert ("> The disk is full" in found.more, found.left_out) == (True, ())


async def test_a_message_link_without_a_preview_is_named_and_not_read(api, chat, ann, monkeypatch):
    monkeypatch.setattr(slack_api, "PREVIEW_SECONDS", 0.05)
    linked = await chat.say(ann, "Salaries", channel=chat.add_channel("hr"))
    link = people.link(linked.channel, linked.id)
    found = await read(api, await chat.say(ann, f"See {link}"))
    assert (found.text, found.more) == (f"See {link}", "")
    assert found.left_out == (
        f"I did not read {link}, as Slack shows no preview of it here. Forward that message.",
    )


async def test_an_image_block_s_file_is_downloaded(api, chat, ann):
    chat.contents[file := chat.add_file("cpu.png", ann, 3)] = b"png"
    image = {"type": "image", "alt_text": "CPU", "slack_file": {"id": file}}
    [attachment] = (await read(api, await chat.other_bot_says("", blocks=[image]))).attachments
    assert (attachment.name, attachment.media_type) == ("cpu.png", "image/png")
    assert await api.download(attachment) == b"png"


async def test_a_file_that_is_gone_or_not_in_slack_is_named(api, chat, ann):
    files = [{"name": "a.txt", "url_private": "https://a.test/a.txt"}, {"mode": "tombstone"}]
    said = await chat.say(ann, "See", attachments=[{"is_share": True, "files": files}])
    found = await read(api, said)
    assert found.attachments == ()
    assert found.left_out == (
        "I left out a.txt: it is not stored in Slack. Attach a copy of it.",
        "I left out a file: Slack no longer shows it. Attach a copy of it.",
    )
