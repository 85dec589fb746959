"""A program convenes, follows and stops meetings over HTTP."""

import asyncio

import jsonschema
import pytest

from tests.api.conftest import TOKEN
from tests.data.parts import ORDER, open_shop, traces
from tests.operation.parts import Port, on_slack
from tests.support import KEY, eventually


@on_slack
async def test_it_gives_what_the_command_line_gives(api, folder, model):
    folder.space(shared_variables={"budget": 5, "note": "string"})
    meeting = await api.start(
        topic="分片?", variables={"budget": 7, "note": "Is budget=9 too much?"}
    )
    lines = [line for _, line in await api.events(meeting)]
    assert [line["type"] for line in lines] == ["message", "message", "ended"]
    assert lines[-1]["variables"] == {"budget": 7, "note": "Is budget=9 too much?"}
    assert "分片?" in model.requests[0].text
    [shown] = (await folder.cli("show", meeting, "--json")).lines
    assert await api.call("GET", f"/meetings/{meeting}") == (200, shown)
    here = await folder.cli("run", "duo", "Shard?", "--json")
    assert [line.keys() for line in lines] == [line.keys() for line in here.lines]


@on_slack
async def test_the_same_key_gives_the_same_meeting(api, model):
    started = await asyncio.gather(*(api.start(key="TICKET-7") for _ in range(5)))
    await api.events(started[0])
    assert {*started, await api.start(key="TICKET-7", space="since-removed")} == {started[0]}
    assert len(model.requests) == 2
    assert len({started[0], await api.start(key=8), await api.start(), await api.start()}) == 4


@on_slack
async def test_a_stream_is_live_and_resumes_after_any_event(api, model):
    model.script = ["First."]
    gate, meeting = model.hold("Second."), await api.start()
    async with api.request("GET", f"/meetings/{meeting}/events") as live:
        assert live.content_type == "text/event-stream"
        assert b"First." in await live.content.readuntil(b"\n\n")
    gate.set()
    events = await api.events(meeting)
    for count, (last, _) in enumerate(events, 1):
        assert await api.events(meeting, after=last) == events[count:]

    for _ in range(2):
        await api.call("POST", f"/meetings/{meeting}/replies", {"text": "Bob: why?", "key": "q"})
    later = [line for _, line in await api.events(meeting, after=events[-1][0])]
    assert [line.get("sender") for line in later] == ["API", "Bob", None]


@on_slack
async def test_a_reply_is_read_and_a_stop_ends_it(api, model, db):
    first, _ = model.hold(), model.hold()
    meeting = await api.start()
    await eventually(lambda: model.requests)
    status, _ = await api.call("POST", f"/meetings/{meeting}/replies", {"text": f"Use {KEY}, ok"})
    first.set()
    await eventually(lambda: len(model.requests) == 2)
    assert (status, ", ok" in model.requests[1].text, traces(db, KEY)) == (202, True, [])
    stop = "POST", f"/meetings/{meeting}/stop"
    assert await api.call(*stop) == (202, {"conversation": meeting, "status": "stopped"})
    assert await api.call(*stop) == (409, {"error": "This meeting has already ended."})
    assert (await api.events(meeting))[-1][1]["reason"] == "stopped"


@on_slack
async def test_without_a_channel_no_write_runs_and_nobody_is_awaited(api, folder, model):
    open_shop(folder)
    folder.space(tools=["shop.order"], critic="human")
    model.script = [ORDER]
    events = await api.events(await api.start())
    assert (events[-1][1]["reason"], folder.writes) == ("completed", [])
    assert "nobody is here to approve it" in model.requests[1].text


async def test_with_a_channel_it_is_held_in_a_thread_under_that_policy(api, team, chat, model):
    open_shop(team.folder)
    model.script = [ORDER]
    meeting = await api.start(channel=team.id(chat.channel), topic="Paper, @everyone?")
    [root] = await eventually(lambda: [m for m in chat.messages if "💬" in m.text])
    card = await team.card(root.id, "Approve")
    await api.call("POST", f"/meetings/{meeting}/replies", {"text": "approve"})
    await chat.click(team.lee, card, "Approve")
    await team.told_privately(team.lee, "not an approver")
    assert team.folder.writes == []
    await chat.click(team.kim, card, "Approve")
    await api.reaches(meeting, "completed")
    assert team.folder.writes == ["paper"]


@on_slack
async def test_caps_apply(api, folder, model):
    folder.config(caps={"channel": {"day": {"tokens": 10}}})
    assert (await api.events(await api.start()))[-1][1]["reason"] == "token_limit"
    assert model.requests == []


@on_slack
async def test_the_token_reaches_only_its_own_meetings(api, team, db):
    await team.ended(await team.mention("Private?"))
    [theirs] = [key.rpartition(":")[2] for key in db.keys("*:log:*")]
    ours = await api.start()
    for method, tail in (("GET", ""), ("GET", "/events"), ("POST", "/replies"), ("POST", "/stop")):
        assert (await api.call(method, f"/meetings/{ours}{tail}", token=TOKEN[:-1]))[0] == 401
        refusals = [
            await api.call(method, f"/meetings/{name}{tail}", {"text": "Hi"})
            for name in (theirs, "0" * 10, ours[:5])
        ]
        assert refusals == [(404, refusals[0][1])] * 3


@on_slack
async def test_a_bad_request_names_its_fault_and_stores_nothing(api, team, db):
    rule = {"type": "logic", "content": 'tool.name != "x" || vars.safe', "on_breach": "block"}
    team.folder.space(
        "guarded", tools=["code_executor"], shared_variables={"safe": False}, rule_sets=[rule]
    )
    team.folder.space("closed", channels=["slack:C0OTHER"])
    team.folder.config(admins=[team.id(team.kim)])
    good = {"space": "duo", "topic": "Shard?"}
    for body, status, cause in (
        (b"{", 400, "Invalid JSON"),
        (b"x" * 2_000_000, 413, "1,000,000 bytes"),
        ({"space": "duo"}, 400, "topic: Field required"),
        (good | {"topic": " "}, 400, "topic"),
        (good | {"topic": "x" * 40_001}, 400, "40,000 characters"),
        (good | {"space": "dou"}, 400, "Did you mean 'duo'?"),
        (good | {"space": "closed"}, 400, "can't be used here"),
        (good | {"chanel": "slack:C1"}, 400, "chanel"),
        (good | {"channel": "#general"}, 400, "slack:"),
        (good | {"channel": "terminal"}, 400, "Give a chat channel"),
        (good | {"variables": {"budget": 1}}, 400, "no variable 'budget'"),
        (good | {"space": "guarded", "variables": {"safe": True}}, 403, "Only admins"),
    ):
        found, answer = await api.call("POST", "/meetings", body)
        assert (found, cause in answer["error"]) == (status, True), answer
    assert db.keys("*:log:*") == []


@on_slack
async def test_the_openapi_document_describes_the_real_answers(api):
    _, document = await api.call("GET", "/openapi.json", token="")
    meeting, bodies = await api.start(), {"reply": {"text": "Why?"}}
    bodies["start_meeting"] = {"space": "duo", "topic": "Shard?"}
    await api.events(meeting)
    assert len(document["paths"]) == 5
    for path, methods in document["paths"].items():
        [(method, operation)] = methods.items()
        if operation["operationId"] != "follow_meeting":
            body = bodies.get(operation["operationId"])
            status, answer = await api.call(method, path.format(id=meeting), body)
            described = operation["responses"].get(str(status), operation["responses"]["default"])
            jsonschema.validate(
                answer, document | described["content"]["application/json"]["schema"]
            )


@on_slack
async def test_it_is_off_without_a_token(team):
    port = Port(team.folder)
    await team.serve()
    assert [(await port.get(path))[0] for path in ("/openapi.json", "/meetings/1")] == [404, 404]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"GREENROOM_HTTP_PORT": ""}, "set GREENROOM_HTTP_PORT too"),
        ({"GREENROOM_WEBHOOK_TOKEN": TOKEN}, "another value"),
        ({"GREENROOM_API_TOKEN": "short"}, "at least 16 characters"),
    ],
)
async def test_a_wrong_setting_is_named(folder, settings, cause):
    Port(folder)
    folder.env |= {"GREENROOM_API_TOKEN": TOKEN} | settings
    refused = await folder.cli("serve")
    assert (refused.status, cause in refused.err) == (2, True)
