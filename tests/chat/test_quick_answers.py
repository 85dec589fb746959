"""Greetings, one role's answer, `ask` and `auto`, on every platform."""

import pytest

from tests.support import eventually, role

PROPOSAL = """This is a trade-off.

**Proposed meeting:**
- **Database engineer**: the load on the primary
- Finance lead: what it costs
"""


def ours(chat, thread):
    return [message for message in chat.thread(thread) if message.from_app]


@pytest.mark.parametrize(
    ("words", "answer"), [("Hi there!", "topic. Say 'help'"), ("谢谢", "不客气")]
)
async def test_a_greeting_or_thanks_starts_nothing(team, model, db, words, answer):
    await team.mention(words)
    await team.told(team.kim, answer)
    assert (model.requests, db.keys("*:log:*")) == ([], [])


async def test_thanks_after_a_meeting_cost_no_call(team, model):
    thread = await team.mention("Shard?")
    await team.ended(thread)
    await team.mention("Great, thank you!", thread=thread)
    await team.post(thread, "You're welcome.")
    assert len(model.requests) == 2


async def test_ask_answers_in_one_post_and_a_mention_carries_on(team, chat, model, db):
    model.script = ["It is 6432.", "Because 5432 is Postgres's."]
    thread = await team.mention("ask: Which port has PgBouncer?")
    await team.post(thread, "It is 6432.")
    await team.mention("Why?", thread=thread)
    await team.post(thread, "Because")
    await team.idle(db)

    shown = [(m.author, m.text, m.buttons) for m in ours(chat, thread)]
    assert shown == [
        ("Assistant", "It is 6432.", ["Ask the experts"]),
        ("Assistant", "Because 5432 is Postgres's.", ["Ask the experts"]),
    ]
    assert {"role": "assistant", "content": "It is 6432."} in model.requests[1].messages


async def test_ask_the_experts_convenes_the_channels_meeting_once(team, chat, model):
    model.script = ["Use PgBouncer.", "In transaction mode."]
    thread = await team.mention("ask: Which pooler?")
    first = await team.card(thread, "Ask the experts")
    await team.mention("And which mode?", thread=thread)
    await team.post(thread, "In transaction mode.")
    await chat.click(team.lee, first, "Ask the experts")
    await team.post(thread, "The meeting is complete")

    assert [name for name, _ in team.turns(thread)] == ["Ada", "Bob"]
    background = model.requests[2].text
    assert all(text in background for text in ("Which pooler?", "Assistant: In transaction mode."))
    await chat.click(team.kim, first, "Ask the experts")
    await team.told_privately(team.kim, "Lee has already started a meeting")
    assert len(model.requests) == 4


@pytest.mark.parametrize("name", ["Bob", "Risk analyst", "Lawyer"])
async def test_any_role_answers_alone_in_one_post(team, chat, model, db, name):
    team.folder.write("roles/lawyer.yaml", role("Lawyer"))
    thread = await team.mention(f"*{name.lower()}*: Is it safe?")
    await team.card(thread, "Ask the experts")
    await team.idle(db)
    assert [m.author for m in ours(chat, thread)] == [name]
    assert [request.speaker for request in model.requests] == [name]


async def test_a_role_alone_keeps_its_spaces_channels_and_can_only_read(team, chat, model):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    elsewhere = [team.id(chat.add_channel("dba"))]
    team.folder.write("roles/dba.yaml", role("DBA", tools=["ops.*"]))
    team.folder.space("databases", roles=["DBA"], channels=elsewhere)
    await team.mention("DBA: Drop it")
    await team.told(team.kim, "can't be used here")

    thread = await team.mention("Ada: Roll back")
    await team.card(thread, "Ask the experts")
    [request] = model.requests
    assert ("ops__echo" in request.tools, "ops__roll_back" in request.tools) == (True, False)


async def test_a_role_answers_in_a_meetings_thread_which_stays_the_meetings(team, chat, model):
    team.folder.space(critic="human")
    thread = await team.mention("Shard?")
    card = await team.card(thread, "Accept")
    model.script = ["The risk is low.", "I stand by it."]
    await team.mention("Risk analyst: Is that risky?", thread=thread)
    assert (await team.post(thread, "The risk is low.")).author == "Risk analyst"
    assert "Point 2 from Bob" in model.requests[2].text
    await team.mention("Bob: defend that", thread=thread)
    assert (await team.post(thread, "I stand by it.")).author == "Bob"
    await chat.click(team.kim, card, "Accept")
    await team.ended(thread)


async def test_auto_answers_with_one_call(team, chat, model, db):
    team.folder.config(channels={}, default_space="auto")
    thread = await team.mention("What is 2 + 2?")
    await team.card(thread, "Ask the experts")
    await team.idle(db)
    assert (len(model.requests), len(ours(chat, thread))) == (1, 1)
    await chat.click(team.kim, ours(chat, thread)[0], "Ask the experts")
    await team.post(thread, "expert-meeting")


async def test_auto_proposes_a_cast_with_its_cost_and_waits(team, chat, model):
    price = {"input": 2, "output": 10}
    team.folder.config(models={"default": {"name": "test-model", "price": price}})
    model.script = [PROPOSAL]
    thread = await team.mention("auto: Should we shard?")
    card = await team.card(thread, "Start meeting")
    assert "these 2 experts would use about 6,000 tokens · cost 0.023" in card.text
    assert [m.buttons for m in ours(chat, thread)] == [[], ["Start meeting", "Just answer"]]
    assert len(model.requests) == 1

    model.reply = lambda request: {"disputes": []} if "dispute" in request.text else "Yes."
    await chat.click(team.lee, card, "Start meeting")
    await team.post(thread, "The meeting is complete")
    await eventually(lambda: "Started by Lee" in card.text and not card.buttons)
    speakers = [m.author for m in ours(chat, thread) if m.author != "Greenroom"]
    assert speakers == ["Assistant", "Database engineer", "Finance lead", "Minutes"]
    assert any("the load on the primary" in each.messages[0]["content"] for each in model.requests)


async def test_a_proposal_can_be_turned_down_for_an_answer(team, chat, model):
    model.script = [PROPOSAL, "Not yet."]
    thread = await team.mention("auto: Should we shard?")
    card = await team.card(thread, "Just answer")
    await chat.click(team.kim, card, "Just answer")
    assert (await team.post(thread, "Not yet.")).buttons == ["Ask the experts"]
    await eventually(lambda: not card.buttons)


async def test_a_button_can_be_named_in_a_mention(team, chat, model):
    model.script = [PROPOSAL]
    thread = await team.mention("auto: Should we shard?")
    card = await team.card(thread, "Start meeting")
    await team.mention("Yes please!", thread=thread)
    await team.post(thread, "The meeting is complete")
    await eventually(lambda: "Started by Kim" in card.text)
    assert "Finance lead" in [m.author for m in ours(chat, thread)]

    thread = await team.mention("ask: Which port?")
    await team.card(thread, "Ask the experts")
    await team.mention("ask the experts", thread=thread)
    await team.post(thread, "The meeting is complete")


async def test_a_question_about_the_bot_costs_no_call(team, model):
    await team.mention("What can you do?")
    await team.told(team.kim, "Ask, or start a meeting")
    await team.mention("space history security-review")
    await team.told(team.kim, "brings back an earlier version")
    assert model.requests == []
