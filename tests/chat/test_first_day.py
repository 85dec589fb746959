"""What people show, say and expect to see, on every platform."""

import asyncio
import re

from tests.doubles.model import Say
from tests.operation.parts import on_slack
from tests.support import eventually
from tests.tools.samples import pdf, picture


async def test_a_screenshot_a_table_a_forwarded_alert_and_a_pdf_reach_the_model(team, chat, model):
    team.folder.config(models={"default": {"images": True}})
    await team.serve()
    thread = await chat.start_thread(await chat.say(team.lee, "Checkout is down"))
    await chat.say(team.lee, "", thread=thread, files={"screen.png": picture((800, 500), "blue")})
    table = [["Region", "Errors"], ["oslo", "12"], ["lima", "12"]]
    await chat.say_rich(team.lee, "By region:", table=table, thread=thread)
    fields = {"Healthy": "0", "Failing": "12", "Retries": "0", "Total": "12"}
    await chat.say_rich(
        team.lee, "This fired:", forward={"title": "Pods down", "fields": fields}, thread=thread
    )
    runbook = {"runbook.pdf": pdf("Warm the price cache.")}
    await team.ended(await team.mention("What now?", thread=thread, files=runbook))

    request = model.requests[0]
    words = " ".join(re.findall(r"\w+", request.text))
    assert "Region Errors oslo 12 lima 12" in words
    assert "Pods down Healthy 0 Failing 12 Retries 0 Total 12" in words
    assert "Warm the price cache." in request.text
    assert [(each.size, each.getpixel((0, 0))) for each in request.images] == [
        ((800, 500), (0, 0, 255))
    ]
    assert not team.find(thread, "left out")


async def test_own_words_stop_it_wherever_the_mention_stands(team, chat, model):
    model.hold()
    thread = await team.mention("Shard?")
    await team.card(thread, "Stop")
    await team.mention("should we stop here?", thread=thread)
    await team.told(team.kim, "mention me with only")
    assert "Stop" in chat.thread(thread)[0].buttons
    await chat.say(team.kim, f"<@{team.lee}> {chat.mention} please stop!", thread=thread)
    await team.ended(thread, "was stopped by Kim")


async def test_a_mention_added_by_an_edit_gets_one_answer(team, chat, model, db):
    await team.serve()
    message = await chat.say(team.kim, "Shard?")
    await chat.edit(message, f"{chat.mention} Shard?")
    await team.ended(message.id)
    await chat.edit(message, f"{chat.mention} Shard now?")
    reply = await chat.say(team.kim, "Why?", thread=message.id)
    await chat.edit(reply, f"{chat.mention} Why?")
    await team.post(message.id, "Point 3")
    await team.idle(db)
    assert len(model.requests) == 3


async def test_there_is_a_sign_of_being_heard_and_of_writing(team, chat, model):
    gate = model.hold()
    thread = await team.mention("Shard?")
    await eventually(lambda: chat.writing)
    reply = await chat.say(team.kim, f"{chat.mention} Mind the cost.", thread=thread)
    await eventually(lambda: chat.heard == [thread, reply.id])
    gate.set()
    await team.ended(thread)
    assert chat.writing[0] == (thread, "Ada is writing" if chat.name == "slack" else "")


@on_slack
async def test_status_edits_keep_inside_the_workspaces_limit_and_cards_go_first(team, chat, model):
    team.folder.space(rounds=2)
    team.folder.space("judged", critic="human")
    gates = [asyncio.Event() for _ in range(4)]
    model.reply = lambda r: Say(
        "Yes.", gate=None if "Review" in r.text else gates[r.text.count("Yes.")]
    )
    threads = [
        await team.mention("duo: Shard?", channel=chat.add_channel(f"team-{n}")) for n in range(50)
    ]
    for turn, gate in enumerate(gates, 1):
        gate.set()
        await eventually(lambda turn=turn: all(len(team.turns(each)) == turn for each in threads))
    await eventually(lambda: chat.calls.count("edit") >= 35)
    card = await team.card(await team.mention("judged: Review?"), "Accept")
    await chat.click(team.kim, card, "Accept")
    await eventually(lambda: "accepted by Kim" in card.text)
    assert "chat.update" not in str(chat.limited)
