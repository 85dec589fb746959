"""Holding and steering a meeting, on every platform."""

import pytest

from tests.doubles.model import Refuse
from tests.support import KEY, eventually, role

ROUND = [("Ada", "Point 1 from Ada."), ("Bob", "Point 2 from Bob.")]


async def test_a_mention_holds_a_meeting_in_its_thread(team, chat, model):
    team.folder.space(minutes=True)
    thread = await team.mention("Should we shard?")
    await team.ended(thread)

    status, ada, bob, minutes, ending = chat.thread(thread)
    assert team.turns(thread)[:2] == ROUND
    assert minutes.author == "Minutes"
    assert len({ada.picture, bob.picture, minutes.picture} - {None}) == 3
    assert "completed" in status.text
    assert f"{model.billed:,} tokens" in status.text
    assert status.buttons == []
    assert ending.author == "Greenroom"
    assert "Topic: Should we shard?" in model.requests[0].text


async def test_a_channel_with_no_space_holds_an_expert_meeting(team, chat, model):
    await team.ended(await team.mention("Should we shard?", channel=chat.add_channel("other")))
    assert set(model.speakers) == {"Staff engineer", "Product lead", "Risk analyst", "Minutes"}


@pytest.mark.parametrize("text", ["评审：要分库吗", "**评审:** 要分库吗"])
async def test_a_space_is_named_before_a_colon(team, model, text):
    team.folder.space("评审", roles=[role("Cy")])
    await team.ended_in_chinese(await team.mention(text))
    assert model.speakers == ["Cy"]
    assert model.requests[0].messages[1]["content"].splitlines()[0].endswith("要分库吗")
    assert "评审" not in model.requests[0].messages[1]["content"]


async def test_a_topic_may_hold_a_colon_but_a_misspelt_space_is_not_guessed(team, model):
    await team.mention("expert-meting: shard?")
    await team.told(team.kim, "Did you mean 'expert-meeting'?")
    assert model.requests == []

    await team.ended(await team.mention("Question: shard?"))
    assert "Topic: Question: shard?" in model.requests[0].text


async def test_a_role_has_its_own_picture(team, chat):
    team.folder.space(roles=[role("Ada", picture="https://example.com/ada.png")])
    thread = await team.mention("Shard?")
    await team.ended(thread)
    assert chat.thread(thread)[1].picture == "https://example.com/ada.png"


async def test_a_reply_reaches_the_next_speaker_and_triggers_no_turn(team, chat, model, db):
    gate = model.hold()
    thread = await team.mention("Should we shard?")
    await team.card(thread, "Stop")
    length = db.xlen(*db.keys("*:log:*"))
    await chat.say(team.lee, "We have 2 TB & <growing>.", thread=thread)
    await eventually(lambda: db.xlen(*db.keys("*:log:*")) > length and model.requests)
    gate.set()
    await team.ended(thread)

    assert team.turns(thread)[0] == ("Ada", "A held turn.")
    assert model.speakers == ["Ada", "Bob"]
    assert "Lee (a person on the team): We have 2 TB & <growing>." in model.requests[1].text


@pytest.mark.parametrize("how", ["button", "mention"])
async def test_stop_cancels_the_call_in_flight(team, chat, model, how):
    model.hold()
    thread = await team.mention("Should we shard?")
    status = await team.card(thread, "Stop")
    await eventually(lambda: model.requests)
    if how == "button":
        await chat.click(team.lee, status, "Stop")
    else:
        await team.mention("Stop.", team.lee, thread=thread)

    await team.ended(thread, "was stopped by Lee")
    await eventually(lambda: model.requests[0].cancelled)
    assert (model.speakers, team.turns(thread)) == (["Ada"], [])


async def test_pause_keeps_the_turn_that_was_paid_for_and_resume_goes_on(team, chat, model, db):
    gate = model.hold()
    thread = await team.mention("Should we shard?")
    await eventually(lambda: model.requests)
    await chat.click(team.lee, await team.card(thread, "Pause"), "Pause")
    status = await team.card(thread, "Resume")
    gate.set()
    await team.post(thread, "A held turn.")
    await team.idle(db)
    assert model.speakers == ["Ada"]
    assert "paused by Lee" in status.text

    await chat.click(team.kim, status, "Resume")
    await team.ended(thread)
    assert model.speakers == ["Ada", "Bob"]


async def test_a_critic_sends_a_round_back_without_using_one_up(team, chat, model):
    team.folder.space(critic="human", rounds=2)
    thread = await team.mention("Should we shard?")
    first = await team.card(thread, "Revise")
    assert first.buttons == ["Accept", "Revise", "Continue without me"]
    form = await chat.click(team.lee, first, "Revise")
    await chat.submit(form, {"What should change?": "Think of the cost."})
    await eventually(lambda: not first.buttons)
    assert "sent back by Lee: Think of the cost." in first.text

    second = await team.card(thread, "Accept")
    assert "Round 1" in second.text
    assert "Think of the cost." in model.requests[2].text
    await chat.click(team.kim, first, "Accept", stale=True)
    await team.told_privately(team.kim, "no longer waiting")
    await chat.click(team.kim, second, "Accept")
    await eventually(lambda: "accepted by Kim" in second.text)
    await chat.click(team.kim, await team.card(thread, "Accept"), "Accept")
    await team.ended(thread)
    assert model.speakers == ["Ada", "Bob"] * 3


async def test_a_critic_can_leave(team, chat, model):
    team.folder.space(critic="human", rounds=3)
    thread = await team.mention("Should we shard?")
    await chat.click(team.lee, await team.card(thread, "Accept"), "Continue without me")
    await team.ended(thread)
    assert len(model.requests) == 6


async def test_a_late_revision_is_handed_back(team, chat):
    team.folder.space(critic="human")
    thread = await team.mention("Should we shard?")
    card = await team.card(thread, "Revise")
    form = await chat.click(team.lee, card, "Revise")
    await chat.click(team.kim, card, "Accept")
    await team.ended(thread)
    await chat.submit(form, {"What should change?": "My long critique"})
    await team.told_privately(team.lee, "You wrote: My long critique")


async def test_a_failed_meeting_says_why_without_the_key_and_resumes(team, chat, model):
    model.script = ["First.", Refuse(401, f"Incorrect API key provided: {KEY}")]
    thread = await team.mention("Should we shard?")
    ending = await team.ended(thread, "failed")
    assert "401" in ending.text
    assert "OPENAI_API_KEY" in ending.text.replace("\\", "")
    assert not any(KEY in message.text for message in chat.messages)

    await chat.click(team.kim, await team.card(thread, "Resume"), "Resume")
    await team.ended(thread)
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Bob"]


async def test_a_mention_after_the_end_gets_one_answer(team, model, db):
    team.folder.space(roles=[role("Ada"), role("Bob", boundary="Judge the budget.")])
    thread = await team.mention("Should we shard?")
    await team.ended(thread)
    await team.mention("What would that do to the budget?", thread=thread)
    await team.post(thread, "Point 3 from Bob.")
    await team.mention("ada: and the budget?", thread=thread)
    await team.post(thread, "Point 4 from Ada.")
    await team.idle(db)

    assert len(model.requests) == 4
    assert "Point 1 from Ada." in model.requests[2].text
    assert len(team.find(thread, "The meeting is complete")) == 1


async def test_continue_plays_more_rounds(team, model):
    thread = await team.mention("Should we shard?")
    await team.ended(thread)
    await team.mention("continue 2", thread=thread)
    await team.ended(thread, times=2)
    assert model.speakers == ["Ada", "Bob"] * 3


async def test_a_thread_can_hold_another_meeting_after_the_first(team, chat, model, db):
    team.folder.space("solo", roles=[role("Cy")])
    await team.serve()
    first = await chat.say(team.kim, f"{chat.mention} Should we shard?")
    await team.ended(first.id)
    await team.mention("solo: now plan it", thread=first.id)
    await team.ended(first.id, times=2)
    await chat.redeliver(first)
    await team.idle(db)
    assert model.speakers == ["Ada", "Bob", "Cy"]
    assert "Point 2 from Bob." in model.requests[2].text


async def test_other_bots_edits_and_link_previews_trigger_nothing(team, chat, model, db):
    await team.serve()
    asked = await chat.say(team.kim, f"{chat.mention} Should we shard?")
    await team.ended(asked.id)
    await chat.other_bot_says(f"{chat.mention} hello")
    await chat.other_bot_says(f"{chat.mention} continue", thread=asked.id)
    await chat.edit(asked, f"{chat.mention} Should we shard now?")
    await chat.edit(await chat.say(team.lee, "Hm."), "Hm, no.")
    await chat.preview_link(asked)
    await chat.preview_link(chat.thread(asked.id)[1])
    await chat.say(team.lee, "Thanks, all.", thread=asked.id)
    await team.mention("help")
    await team.told(team.kim, "start a meeting")
    await team.idle(db)
    assert len(model.requests) == 2


async def test_a_direct_message_needs_no_mention(team, chat, model):
    await team.serve()
    direct = chat.direct_channel(team.kim)
    await chat.say(team.kim, "duo: Should we shard?", channel=direct)

    def seen():
        return [f"{m.author} {m.text}" for m in chat.messages if m.channel == direct and m.from_app]

    await eventually(lambda: any("complete." in text for text in seen()))
    assert "Ada" in seen()[1].partition("Point 1")[0]
    assert model.speakers == ["Ada", "Bob"]


async def test_nothing_from_one_channel_reaches_another(team, chat, model):
    thread = await team.mention("The merger with Initech")
    await team.ended(thread)
    await chat.say(team.kim, "Initech signed.", thread=thread)
    await team.ended(await team.mention("duo: Lunch?", channel=chat.add_channel("social")))
    assert not any("Initech" in r.text or "Point 1" in r.text for r in model.requests[2:])
