"""The inbox, search, status, audit and export, on each platform."""

import csv
import json

import pytest

from tests.archive.conftest import DECISION, POOLER, ask
from tests.doubles.model import Say
from tests.doubles.slack import Slack

ROLL_BACK = Say("Why.", [("ops__roll_back", {"service": "=checkout"})])
only_slack = pytest.mark.parametrize("chat", [Slack], indirect=True)


async def waiting_write(team, model, topic, **where):
    team.folder.ops()
    team.folder.space("fixer", tools=["ops.*"])
    model.script = [ROLL_BACK]
    return await team.card(await team.mention(f"fixer: {topic}", **where), "Approve")


async def test_the_inbox_has_what_i_can_answer_in_channels_that_i_can_read(team, chat, model):
    mine, theirs = (chat.add_private_channel("x", [who]) for who in (team.kim, team.lee))
    card = await waiting_write(team, model, "Public [outage](x)", channel=chat.add_channel("ops"))
    await waiting_write(team, model, "My outage", channel=mine)
    await waiting_write(team, model, "Their outage", channel=theirs, user=team.lee)
    inbox = await ask(team, team.kim, "inbox")
    assert ("Public" in inbox, "My outage" in inbox, "Their" in inbox) == (True, True, False)
    assert "waiting for approval: ops.roll" in inbox
    assert card.id.replace(".", "") in inbox
    assert await ask(team, team.lee, "inbox") == "Nothing waits for you."


async def test_status_never_hides_a_waiting_meeting(team, chat, model):
    team.folder.space(critic="human")
    thread = await team.mention("The old one")
    await team.card(thread, "Accept")
    team.folder.space(roles=[{"name": "Ada", "system_prompt": "Hi."}], mode="assistant")
    chat.enforces_rates = False
    for number in range(31):
        await team.card(await team.mention(f"Question {number}"), "Ask the experts")
    status = await ask(team, team.lee, "status")
    assert "The old one" in status
    assert thread.replace(".", "") in status


async def test_search_audit_and_export_keep_to_their_channel(hold, team, chat, model, db):
    other = chat.add_channel("other")
    thread = await hold()
    card = await waiting_write(team, model, "It is down")
    await chat.click(team.kim, card, "Approve")
    await team.ended(card.thread)

    found = await ask(team, team.lee, "search Transactions")
    assert all(each in found for each in (POOLER, DECISION, thread.replace(".", "")))
    assert "Very common ones" in await ask(team, team.lee, "search the")
    assert "decided by Kim" in await ask(team, team.lee, "audit")
    await ask(team, team.lee, "audit csv")
    [row] = csv.DictReader(chat.messages[-1].files["audit.csv"].decode("utf-8-sig").splitlines())
    assert (row["tool"], row["outcome"]) == ("ops.roll_back", "ok")
    assert await ask(team, team.lee, "export jsonl") == "I have posted 2 meetings here."
    first, _ = map(json.loads, chat.messages[-1].files["meetings.jsonl"].splitlines())
    assert first["topic"] == POOLER

    for command in "search pgbouncer", "audit", "export", f"export {first['conversation']}":
        assert (await ask(team, team.lee, command, channel=other)).startswith("No ")


@only_slack
async def test_the_home_tab_shows_each_person_their_own(hold, team, chat, model):
    chat.subscriptions.add("app_home_opened")
    await hold()
    await hold("Layoffs?", "None.", channel=chat.add_private_channel("board", [team.kim]))
    await hold("My raise?", "Ask.", channel=chat.direct_channel(team.kim))
    await waiting_write(team, model, "It is down")
    guest, outsider = chat.add_user("Guest", is_restricted=True), chat.add_outsider("Oz")
    chat.channels[chat.channel].members = [team.kim]
    words = (DECISION, "Layoffs?", "My raise?", "It is down", "tokens today")

    async def seen_by(user):
        home = json.dumps(await chat.open_home(user))
        return [each for each in words if each in home]

    assert await seen_by(team.kim) == [*words]
    assert await seen_by(team.lee) == [DECISION, "tokens today"]
    assert await seen_by(guest) == ["tokens today"]
    assert await seen_by(outsider) == []
    chat.scopes.remove("groups:read")
    assert "Layoffs?" not in await seen_by(team.kim)
    chat.violations.remove("conversations.info: missing_scope: needs groups:read")
