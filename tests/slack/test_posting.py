"""Posts and uploads arrive once, and show as they were meant."""

import pytest
from markdown_it import MarkdownIt

from adapters.chat.platform import File, Post, digest
from adapters.slack import blocks, post_fingerprint
from adapters.slack.manifest import manifest
from bot.meeting.values import Place
from tests.doubles.slack.content import rewritten

UPLOAD = Post("The arguments", file=File("a.json", b"{}"))
REWRITTEN = "See https://a.test/x?a=1&b=2, example.com or kim@example.com 🎉 at 10:30✅️ <b>"


async def test_a_limit_is_waited_out_while_an_upload_is_awaited(api, chat):
    chat.fail("files.info", "limited", seconds=2)
    sent = await api.post(Place("slack", chat.channel), UPLOAD, "k")
    assert [(m.id, m.files) for m in chat.messages] == [(sent, {"a.json": b"{}"})]
    assert (chat.calls.count("files.info"), chat.calls.count("history")) == (2, 0)


async def test_an_upload_is_found_without_the_scope_to_read_files(api, chat):
    api.guard.lacking_scopes.add("files:read")
    assert await api.post(Place("slack", chat.channel), UPLOAD, "k") == chat.messages[0].id


async def test_a_turn_whose_metadata_is_stripped_is_posted_once(team, chat, model):
    chat.strips_metadata = True
    model.script = [REWRITTEN]
    chat.fail("post", "lost", after=1)
    thread = await team.mention("Go")
    await team.ended(thread)
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Bob"]
    assert "delete" not in chat.calls


def test_marks_tell_posts_apart_and_include_those_of_older_receipts():
    def as_sent(text):
        stored = rewritten(blocks.content(Post(text))["text"])
        return post_fingerprint.as_sent({"ts": "1", "bot_id": "B1", "text": stored}).marks

    ours = post_fingerprint.of_post(Post(REWRITTEN), "k")
    assert ours & as_sent(REWRITTEN)
    assert not ours & as_sent(REWRITTEN.replace("b=2", "b=3"))
    assert not ours & as_sent(REWRITTEN.replace("10:30", "10:45"))
    assert digest("I agree.") in as_sent("I agree.")


async def test_the_metadata_fits_the_manifest_s_schema(api, chat):
    sent = await api.post(Place("slack", chat.channel), Post("Hi"), "k")
    metadata = chat.posts[sent].wire["metadata"]
    schema = manifest()["events"][metadata["event_type"]]
    assert list(metadata["event_payload"]) == list(schema["properties"]) == schema["required"]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**注意：**先", "<strong>注意：</strong>先"),
        ("请**「停」**吧，**好**的", "请<strong>「停」</strong>吧，<strong>好</strong>的"),
        ("用**`x`**吧", "用<strong><code>x</code></strong>吧"),
    ],
)
def test_bold_works_next_to_chinese_punctuation(text, html):
    [block] = blocks.content(Post(text))["blocks"]
    assert MarkdownIt().renderInline(block["text"]).replace("\u200b", "") == html


@pytest.mark.parametrize(
    "text",
    [
        "`**注意：**先`",
        '```json\n"**注意：**先"\n\n"**注意：**先"\n```',
        "> ~~~\n> **注意：**先",
        r"\*\*注意：\*\*先",
        "**https://a.test/**先",
        "**Note:** 先",
        "a**「」**" * 1428,  # the spaces would not fit
    ],
    ids=["span", "block", "quoted block", "escaped", "address", "works", "long"],
)
def test_code_and_other_text_stay_as_they_are(text):
    assert blocks.content(Post(text))["blocks"][0]["text"] == text
