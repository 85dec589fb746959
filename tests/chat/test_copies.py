"""A post that arrives after we have looked for it and sent it again is deleted, and no other is."""

import pytest

from tests.support import eventually, role

AGREED = [("Ada", "I agree.")] * 3


@pytest.fixture(autouse=True)
def all_turns_alike(team, model):
    team.folder.space(roles=[role("Ada")], rounds=3)
    model.reply = lambda _: "I agree."


def forget_nonces(chat):
    """As Discord does after a few minutes."""
    if chat.name == "discord":
        chat.world.nonces.clear()


async def lands_and_goes(late, chat, thread):
    before = [message.id for message in chat.thread(thread)]
    forget_nonces(chat)
    await late.land()
    assert len(chat.thread(thread)) == len(before) + 1
    await eventually(lambda: len(chat.thread(thread)) <= len(before))
    assert [message.id for message in chat.thread(thread)] == before


@pytest.mark.parametrize("after", [0, 2, 4], ids=["card", "turn", "ending"])
async def test_a_copy_that_comes_after_the_end_goes(team, chat, db, after):
    late = chat.hold("post", after=after, times_out=True)
    thread = await team.mention("Go")
    await team.ended(thread)
    await team.idle(db)
    await lands_and_goes(late, chat, thread)
    assert team.turns(thread) == AGREED


async def test_a_copy_that_comes_while_the_post_is_sent_again_goes(team, chat, db):
    first, second = chat.hold("post", after=2, times_out=True), chat.hold("post", after=3)
    thread = await team.mention("Go")
    await eventually(lambda: second.act)
    await first.land()
    await second.land()
    await team.ended(thread)
    await team.idle(db)
    assert team.turns(thread) == AGREED


async def test_a_copy_that_is_being_deleted_is_not_taken_for_a_later_turn(team, chat, model, db):
    model.script = ["I agree."]
    gate = model.hold("I agree.")
    late = chat.hold("post", after=1, times_out=True)
    chat.fail("delete", "limited", seconds=4)
    thread = await team.mention("Go")
    await team.post(thread, "I agree.")
    await eventually(lambda: '"unsure"' not in db.get(*db.keys("*:delivery:*")))
    await late.land()
    copy = chat.thread(thread)[-1]
    await eventually(lambda: "delete" in chat.calls)
    chat.fail("post", "down")
    gate.set()
    await team.ended(thread)
    await eventually(lambda: copy not in chat.messages)
    assert team.turns(thread) == AGREED


async def test_a_deletion_that_fails_is_tried_again(team, chat):
    late = chat.hold("post", after=1, times_out=True)
    chat.fail("delete", "down")
    thread = await team.mention("Go")
    await team.ended(thread)
    await lands_and_goes(late, chat, thread)


async def test_the_next_meeting_in_the_thread_may_say_the_same(team, chat, db):
    chat.fail("post", "down", after=1)
    thread = await team.mention("Go")
    await team.ended(thread)
    await team.mention("duo: Go again", thread=thread)
    await team.ended(thread, times=2)
    await team.idle(db)
    assert team.turns(thread) == AGREED * 2
    assert "delete" not in chat.calls


async def test_word_of_an_earlier_turn_that_comes_late_deletes_nothing(team, chat, db):
    chat.fail("post", "down", after=2)
    thread = await team.mention("Go")
    await team.ended(thread)
    for message in team.find(thread, "I agree."):
        await chat.redeliver(message)
    await team.ended(await team.mention("Go on"))
    assert team.turns(thread) == AGREED
