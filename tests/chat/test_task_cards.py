"""Task cards, modes, critics, minutes and forks, on every platform."""

import re

import pytest

from tests.doubles.model import Say
from tests.support import eventually, role

SEAT = {"expertise": "Knows it well.", "boundary": "Leaves the rest."}
CAST = {"instructor": {"name": "Trader", **SEAT}, "solver": {"name": "Programmer", **SEAT}}
ROLL_BACK = Say("Why.", [("ops__roll_back", {"service": "api"})])


async def task_card(team, model, plan="1. Fetch\n2. Trade", **message):
    model.script = ["A bot that buys on dips.", CAST, plan]
    thread = await team.mention("task-card: a trading bot", **message)
    return thread, await team.card(thread, "Start")


async def test_a_task_card_is_edited_and_started_and_ends_in_a_file(team, chat, model):
    thread, card = await task_card(team, model)
    assert card.buttons == ["Start", "Edit", "Cancel"]
    assert all(
        text in card.text for text in ("buys on dips", "Trader: Leaves the rest.", "2. Trade")
    )
    form = await chat.click(team.lee, card, "Edit")
    assert form.values["Steps"] == "1. Fetch\n2. Trade"
    await chat.submit(form, form.values | {"Task": "A bot that sells on peaks."})
    await eventually(lambda: "Edited by Lee" in card.text)
    assert len(model.requests) == 3

    deliverable = "# The bot\n\n" + "A line of it.\n\n" * 400 + "The end."
    model.script = ["Instruction: fetch.", "Solution: fetched.", "CAMEL_TASK_DONE", deliverable]
    await chat.click(team.kim, await team.card(thread, "Start"), "Start")
    await team.ended(thread)
    assert "Goal: A bot that sells on peaks." in model.requests[3].text
    speakers = [m.author for m in chat.thread(thread) if m.author != "Greenroom"]
    assert speakers == ["Trader", "Programmer", "Trader", "Minutes"]
    assert [d.decode() for m in chat.thread(thread) for d in m.files.values()] == [deliverable]


async def test_a_long_task_card_is_shown_whole_and_can_be_cancelled(team, chat, model):
    thread, card = await task_card(
        team, model, "".join(f"{n}. Step {n} of it\n" for n in range(1, 120))
    )
    assert team.find(thread, "Step 119 of it")
    await chat.click(team.lee, card, "Cancel")
    await team.ended(thread, "was stopped by Lee")
    await eventually(lambda: not card.buttons)
    assert len(model.requests) == 3


@pytest.mark.parametrize(("space", "last"), [("debate", "Judge"), ("round-table", "Risk analyst")])
async def test_the_built_in_spaces_play_out(team, chat, model, space, last):
    thread = await team.mention(f"{space}: Shard?")
    await team.ended(thread)
    assert [m.author for m in chat.thread(thread)[-3:-1]] == [last, "Minutes"]


async def test_a_person_chooses_among_drafts(team, chat, model):
    team.folder.space(
        roles=[role("Ada")], critic="human", candidates=5, review={"people": [team.id(team.kim)]}
    )
    thread = await team.mention("A name?")
    card = await team.card(thread, "Draft 5")
    fourth = team.turns(thread)[3][1].removeprefix("**Draft 4**\n\n")
    await chat.click(team.lee, card, "Draft 1")
    await team.told_privately(team.lee, "not among")
    await chat.click(team.kim, card, "Draft 4")
    await team.ended(thread)
    assert team.turns(thread)[5:] == [("Ada", fourth)]


async def test_a_critics_role_speaks_under_its_own_name(team, chat, model):
    team.folder.space(roles=[role("Ada")], critic=role("Critic"))
    model.script = [
        "A.",
        {"verdict": "revise", "reasons": "Too short."},
        "B.",
        {"verdict": "accept"},
    ]
    thread = await team.mention("A name?")
    await team.ended(thread)
    assert [(m.author, m.text) for m in chat.thread(thread)[1:-1]] == [
        ("Ada", "↩️ _Sent back, and replaced below._\n\nA."),
        ("Critic", "Revise: Too short."),
        ("Ada", "B."),
        ("Critic", "Accepted."),
    ]


async def test_a_critics_timeout_survives_a_kill(team, db):
    team.folder.space(critic="human", review={"timeout_seconds": 3})
    first = await team.spawn()
    thread = await team.mention("Shard?")
    card = await team.card(thread, "Accept")
    await team.idle(db)
    await team.kill(first)
    await team.serve()
    await team.ended(thread)
    await eventually(lambda: not card.buttons)
    assert team.find(thread, "No critic answered in time")


async def test_each_point_of_the_minutes_links_to_its_turn(team, chat, model):
    team.folder.space(minutes=True)
    record = {"decision": {"text": "Go.", "turn": 2}, "reasons": [{"text": "Full.", "turn": 1}]}
    model.script = ["word " * 500, "No.", record]
    thread = await team.mention("Shard?")
    await team.ended(thread)
    first = {m.author: m.id.replace(".", "") for m in reversed(chat.thread(thread))}
    links = dict(re.findall(r"\[turn (\d)\]\((https?://\S+)\)\)", team.turns(thread)[-1][1]))
    assert first["Ada"] in links["1"]
    assert first["Bob"] in links["2"]


async def test_a_summary_is_announced(team, model):
    team.folder.config(models={"default": {"context_tokens": 1500}})
    team.folder.space(rounds=3)
    model.reply = lambda _: f"Point {len(model.requests)}. " + "word " * 200
    thread = await team.mention("Shard?")
    await team.ended(thread)
    assert team.find(thread, "older turns were summarised")


async def test_a_fork_opens_a_new_thread_and_repeats_no_write(team, chat, model, db):
    team.folder.ops()
    team.folder.config(models={"big": "big-model"})
    team.folder.space(tools=["ops.*"], rounds=2, shared_variables={"budget": 5})
    model.script = [ROLL_BACK, "Rolled back.", "Good.", "LATER."]
    thread = await team.mention("It is down")
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await team.ended(thread)
    await team.idle(db)
    original = [(m.text, m.edits) for m in chat.thread(thread)]

    await chat.message_action(team.lee, chat.thread(thread)[0], "Fork from here")
    await team.told_privately(team.lee, "starts from an agent's turn")
    form = await chat.message_action(team.lee, team.find(thread, "Good.")[0], "Fork from here")
    model.requests.clear()
    model.script = [ROLL_BACK]
    await chat.submit(form, {"Hint": "Try again.", "Variables": "budget=9", "Model": ["big"]})
    root = (await eventually(lambda: [m for m in chat.messages if "Lee forked" in m.text]))[0]
    await team.card(root.id, "Approve")

    [request] = model.requests
    assert (request.speaker, request.body["model"]) == ("Ada", "big-model")
    assert all(text in request.text for text in ("Good.", "now runs", "Try again.", "budget: 9"))
    assert "LATER." not in request.text
    assert len(team.folder.writes) == len(team.find(root.id, "asks to run")) == 1
    assert [(m.text, m.edits) for m in chat.thread(thread)] == original
