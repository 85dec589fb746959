"""Tools and approvals, on every platform, through a real MCP server."""

import json
import re

import pytest

from tests.doubles.model import Say
from tests.support import eventually

ROLL_BACK = Say("Version 42 is bad.", [("ops__roll_back", {"service": "api", "version": 41})])
WRITE = {"service": "api", "version": 41}


@pytest.fixture
def team(team):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    return team


async def asked(team, model, reply=ROLL_BACK):
    model.script.append(reply)
    thread = await team.mention("The API is down")
    return thread, await team.card(thread, "Approve")


def shown_arguments(card):
    return json.loads(re.search(r"```json\n(.*)\n```", card.text, re.DOTALL)[1])


async def test_a_read_runs_at_once_and_a_write_waits_for_an_approver(team, chat, model):
    model.script = [Say(calls=[("ops__service_status", {"service": "api"})])]
    thread, card = await asked(team, model)
    assert team.find(thread, "ops.service_status")
    assert "ops.roll_back" in card.text
    assert "Version 42 is bad." in card.text
    assert shown_arguments(card) == WRITE

    for label in ("Approve", "Deny"):
        await chat.click(team.lee, card, label)
    await eventually(lambda: len(chat.private) == 2)
    await team.told_privately(team.lee, "not an approver")
    assert team.folder.writes == []
    assert "Approve" in card.buttons

    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert team.folder.writes == [WRITE]
    await eventually(lambda: "Approved by Kim. Done." in card.text)
    assert card.buttons == []
    assert "api now runs version 41" in model.requests[-1].text


async def test_a_denial_goes_back_to_the_agent(team, chat, model):
    thread, card = await asked(team, model)
    await chat.click(team.kim, card, "Deny")
    await team.ended(thread)
    assert model.requests[1].messages[-1]["role"] == "tool"
    assert "denied by Kim" in model.requests[1].messages[-1]["content"]
    await eventually(lambda: "Denied by Kim" in card.text)
    await chat.click(team.kim, card, "Approve", stale=True)
    await team.told_privately(team.kim, "already been settled")
    assert team.folder.writes == []


async def test_with_no_approvers_the_card_says_how_to_mend_that(team, chat, model):
    team.folder.config(approvals={})
    thread, card = await asked(team, model)
    assert "greenroom.yaml" in card.text
    await chat.click(team.kim, card, "Approve")
    await team.told_privately(team.kim, "No approvers are listed")
    assert team.folder.writes == []

    team.folder.config(approvals={"approvers": [team.id(team.kim)]})
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert team.folder.writes == [WRITE]


async def test_a_group_is_looked_up_at_the_click(team, chat, model):
    group = chat.add_group("on-call", [team.kim])
    team.folder.config(approvals={"approvers": [team.id(group)]})
    thread, card = await asked(team, model)
    chat.set_members(group, [team.lee])
    await chat.click(team.kim, card, "Approve")
    await team.told_privately(team.kim, "not an approver")
    await chat.click(team.lee, card, "Approve")
    await team.ended(thread)
    assert team.folder.writes == [WRITE]


async def test_stop_closes_a_waiting_card(team, chat, model):
    thread, card = await asked(team, model)
    await team.mention("stop", thread=thread)
    await eventually(lambda: not card.buttons)
    await chat.click(team.kim, card, "Approve", stale=True)
    await team.told_privately(team.kim, "already been settled")
    assert team.folder.writes == []


async def test_huge_arguments_can_be_read_in_full_and_the_card_closes(team, chat, model):
    service = "".join(f"host-{n:05} " for n in range(4600))
    thread, card = await asked(team, model, Say("Why.", [("ops__roll_back", {"service": service})]))
    [content] = [data for m in chat.thread(thread) for data in m.files.values()]
    assert json.loads(content) == {"service": service}
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    await eventually(lambda: not card.buttons)
    assert team.folder.writes == [{"service": service, "version": 41}]


async def test_the_card_shows_exactly_what_will_run(team, chat, model):
    service = "```\n<!channel> <@123> @everyone &lt; \u202eipa\u200b 服务 😀"
    reason = "*_" * 300 + " <!here>"
    thread, card = await asked(team, model, Say(reason, [("ops__roll_back", {"service": service})]))
    assert shown_arguments(card) == {"service": service}
    assert "\u202e" not in card.text
    assert "服务" in card.text
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert team.folder.writes[0]["service"] == service


async def test_tools_are_off_in_direct_messages(team, chat, model):
    await team.serve()
    await chat.say(team.kim, "duo: Roll back", channel=chat.direct_channel(team.kim))
    await eventually(lambda: model.requests)
    assert model.requests[0].tools == []


async def test_a_slow_redis_delays_no_acknowledgement(team, chat, model, db):
    thread, card = await asked(team, model)
    await team.idle(db)
    db.client_pause(4000)
    await chat.click(team.kim, card, "Approve")  # the double records a missed deadline
    await team.ended(thread)
    assert team.folder.writes == [WRITE]
