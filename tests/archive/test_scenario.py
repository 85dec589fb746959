"""From a new space to its decision a week later, with no shell and a crash in the middle."""

import json
import time

from bot.storage import keys
from tests.archive.conftest import DECISION, POOLER, ask
from tests.archive.test_follow_up import soon
from tests.saved_spaces.conftest import DRAFTED, WISH
from tests.saved_spaces.test_chat import card, shows

WEEK = 7 * 24 * 3600
CORRECTED = "Adopt PgBouncer in session mode."


async def test_a_team_gets_its_decision_back(team, chat, model, db):
    process = await team.spawn()
    model.script = [DRAFTED]
    await chat.command(team.kim, f"space new {WISH}")
    await chat.click(team.kim, draft := await card(chat), "Save")
    await shows(draft, "saved")

    action = {"text": "Run a load test.", "owner": "Kim", "due": soon(WEEK)}
    model.script = ["Pool.", "No objection.", {"decision": DECISION, "actions": [action]}]
    thread = await team.mention(f"security-review: {POOLER}")
    await team.ended(thread)
    post, actions = await team.post(thread, DECISION), await team.card(thread, "Take it")
    await chat.submit(await chat.click(team.kim, post, "Correct"), {"Minutes": CORRECTED})
    await shows(post, CORRECTED)
    await chat.click(team.lee, actions, "Take it")
    await shows(actions, "Lee has it")
    await team.mention(f"action due {(due := soon(4))}", team.lee, thread=thread)
    await shows(actions, due.removesuffix(":00"))  # a whole minute is shown without its seconds
    await team.kill(process)

    await team.serve()
    await team.post(thread, "Your action 1 is due: Run a load test.")
    await team.idle(db)
    assert team.pinged() == [team.lee]
    [key] = db.keys(keys.minutes("*"))  # a week passes
    db.set(key, json.dumps(json.loads(db.get(key)) | {"time": time.time() - WEEK}))

    question = "ask: What did we decide about PgBouncer last week?"
    await team.card(later := await team.mention(question), "Ask the experts")
    prompt, date = model.requests[-1].text, soon(-WEEK)[:10]
    assert all(each in prompt for each in (CORRECTED, date, "Run a load test. (Lee has it"))
    assert DECISION not in prompt
    link = await team.post(later, "Recalled from earlier meetings")
    assert all(each in link.text for each in (date, POOLER, thread.replace(".", "")))

    other = chat.add_channel("other")
    await team.card(elsewhere := await team.mention(question, channel=other), "Ask the experts")
    assert "session mode" not in model.requests[-1].text
    assert team.find(elsewhere, "Recalled") == []
    assert "No minutes" in await ask(team, team.kim, "search PgBouncer", channel=other)
    assert len(team.find(thread, "is due")) == 1
