"""Cards that the release with format 1 posted, and timers that it set, work after an upgrade.

The file holds what that release left in Redis and in the Slack double when it was stopped with
three meetings waiting. Unlike a backup it has Docket's own keys. Bytes are written as Latin-1.
"""

import json

import pytest
import redis

from tests.data.parts import DUMPS, open_shop
from tests.operation.parts import on_slack

LEFT = json.loads((DUMPS / "format-1-waiting.json").read_text())


def as_bytes(value):
    if isinstance(value, dict):
        return {as_bytes(key): as_bytes(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(as_bytes, value))
    return value.encode("latin-1") if isinstance(value, str) else value


@pytest.fixture
async def threads(team, chat, redis_server):
    """The meetings' threads, once this release serves them."""
    with redis.Redis.from_url(redis_server) as raw:
        writers = {
            "string": raw.set,
            "hash": lambda key, value: raw.hset(key, mapping=value),
            "list": lambda key, value: raw.rpush(key, *value),
            "set": lambda key, value: raw.sadd(key, *value),
            "zset": lambda key, value: raw.zadd(key, dict(value)),
            "stream": lambda key, value: [raw.xadd(key, fields, at) for at, fields in value],
        }
        for row in LEFT["redis"]:
            writers[row["kind"]](row["key"], as_bytes(row["value"]))
    for post in LEFT["slack"]:
        chat.add(chat.channel, post["wire"].get("thread_ts"), post["author"], post["wire"])
    open_shop(team.folder)
    await team.serve()
    return [message.id for message in chat.messages if not message.thread]


@on_slack
async def test_old_cards_are_answered_and_an_old_timer_rings(team, chat, threads):
    approval, timed, review = threads
    await chat.command(team.kim, "inbox")
    assert "waiting for approval" in await team.told_privately(team.kim, "Waiting for you")
    card = await team.card(approval, "Approve")
    await chat.click(team.kim, card, "Approve")
    form = await chat.click(team.kim, await team.card(review, "Revise"), "Revise")
    await chat.submit(form, {"What should change?": "Say more."})
    await team.post(review, "sent back by Kim")
    await team.post(timed, "Nobody answered.")
    for thread in (approval, timed):
        await team.ended(thread)
    assert (team.folder.writes, "Approved by Kim" in card.text) == (["paper"], True)
    assert [len(team.find(thread, "asks to run")) for thread in (approval, timed)] == [1, 1]
