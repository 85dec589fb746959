"""What agents and people get to see, during an incident and after it, on every platform."""

import re

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.doubles.model import Refuse, Say
from tests.incidents.on_call import HANDED_OVER, RECOVERED, STATUS, alert, group, roll_back
from tests.support import eventually


@pytest.mark.parametrize("is_allowed", [True, False])
async def test_a_runbook_is_read_only_where_its_address_is_allowed(
    on_call, team, model, is_allowed
):
    asked = []

    async def runbook(request):
        asked.append(request.path)
        return web.Response(text="Never restart the database.")

    site = web.Application()
    site.router.add_get("/runbook", runbook)
    team.folder.config(web_fetch={"allow": ["127.0.0.1"] if is_allowed else []})
    async with TestServer(site) as server:
        notes = {"runbook_url": str(server.make_url("/runbook"))}
        card = await on_call.fire(group(alert(annotations=notes)))
        await on_call.proposal(card)
    assert len(asked) == is_allowed
    assert ("Never restart the database" in model.requests[0].text) == is_allowed
    if not is_allowed:
        await on_call.shows(card, "The runbook was not read")


async def test_a_turns_calls_are_one_message_with_a_glimpse_of_each(on_call, team, model):
    log = "all is well\\n" * 2000 + "FATAL: out of memory"
    model.script = [Say(calls=[STATUS]), Say(calls=[("ops__echo", {"text": log})]), "It is memory."]
    card = await on_call.fire()
    await on_call.proposal(card)
    [calls] = team.find(card.id, "🔧")
    await on_call.shows(calls, "FATAL: out of memory")
    assert "api is failing since version 42" in calls.text
    assert "FATAL: out of memory" in model.requests[2].messages[-1]["content"]
    assert log in await team.file(card.id, "results.txt")


async def test_one_tool_reads_or_writes_by_its_arguments(on_call, team, model):
    team.folder.ops(read_only=[{"tool": "roll_back", "when": "tool.arguments.version == 42"}])
    model.script = [Say(calls=[roll_back(42)]), "It is 42.", Say(calls=[roll_back(41)])]
    card = await on_call.fire()
    await on_call.proposal(card)
    assert (on_call.versions_run, len(on_call.proposals(card))) == ([42], 1)


async def test_the_minutes_the_postmortem_and_stats_come_from_the_log(on_call, team, chat, model):
    on_call.route(wait_seconds=600)
    on_call.engineer.versions = [40, 41]
    card = await on_call.fire()
    await chat.click(team.lee, card, "Acknowledge")
    await team.deny(team.kim, await on_call.proposal(card, 40), "Lee says 41")
    await on_call.approve(card)
    await team.post(card.id, "⏳")
    await on_call.resolve()
    await on_call.ended(card, RECOVERED)

    [minutes] = team.find(card.id, "Impact")
    assert all(part in minutes.text for part in ("Cause", "Remedy"))
    assert "Add a canary" in (await team.card(card.id, "Take it")).text
    steps = re.findall(r"\d\d:\d\d:\d\d (\w+(?: by \w+)?)", minutes.text)
    assert steps[0] == "Fired"
    assert "Acknowledged by Lee" in steps[1:3]
    assert steps[3:] == ["Denied by Kim", "Proposed", "Approved by Kim", "Ran", "Resolved"]

    calls = len(model.requests)
    await team.mention("correct the minutes: Lee found that it was DNS.", thread=card.id)
    await team.post(card.id, "it was DNS")
    await team.mention("postmortem", thread=card.id)
    draft = await team.file(card.id, "postmortem.md")
    assert draft.index("it was DNS") < draft.index("price cache")
    assert all(text in draft for text in ("price cache", "Approved by a responder", "to resolve"))
    assert ("Kim" in draft, "Lee" in draft, len(model.requests)) == (False, False, calls)

    rows = (await team.folder.cli("stats", "--json")).lines
    [row] = [each for each in rows if each.get("type") == "incidents"]
    assert 0 <= row["median_seconds_to_acknowledge"] < row["median_seconds_to_resolve"]
    assert "Acknowledged (median)" in (await team.folder.cli("stats")).out


async def test_a_meeting_that_fails_pings_whoever_has_the_incident(on_call, team, chat, model):
    card = await on_call.fire()
    await chat.click(team.lee, card, "Acknowledge")
    await on_call.proposal(card)
    model.script = [Refuse(401)]
    await on_call.approve(card)
    await on_call.ended(card, "The meeting failed")
    assert team.pinged()[-1] == team.lee


async def test_an_incident_in_chinese_is_chinese_throughout(on_call, team, chat, model):
    model.script = [Say(calls=[STATUS]), "可能的原因：版本 42", "没有合适的写操作。"]
    model.reply = lambda _: {"impact": "无法结账", "cause": "版本 42", "remedy": "无"}
    card = await on_call.fire({"title": "结账服务全部失败，请尽快处理"})
    await eventually(lambda: "已移交" in card.text)
    await eventually(lambda: len(chat.pings) == 2)
    shown = "\n".join(message.text for message in [card, *chat.thread(card.id)])
    assert [
        word for word in (HANDED_OVER, "Firing", "Impact", "Timeline", "write") if word in shown
    ] == []
    assert "Acknowledge" not in card.buttons
