"""What a server returns and says of itself, and how its tools are offered."""

import base64
import json

import pytest
from mcp_types import CallToolResult

from bot.tools.mcp.content import result_of
from bot.tools.tool import Tool, parse_call
from tests.doubles.model import Say
from tests.tools.samples import pdf


def text(words):
    return {"type": "text", "text": words}


def blob(kind, content):
    data = base64.b64encode(content).decode()
    return {"type": "resource", "resource": {"uri": "file:///a", "mimeType": kind, "blob": data}}


@pytest.mark.parametrize(
    ("content", "structured", "expected"),
    [
        ([text("1 ticket found.")], {"id": "票7"}, '1 ticket found.\n{"id": "票7"}'),
        ([], {"open": True, "owner": None}, '{"open": true, "owner": null}'),
        ([text('{"id":7}')], {"id": 7}, '{"id":7}'),
        ([text("7")], {"result": "7"}, "7"),
        ([text("1"), text("2")], {"result": [1, 2]}, "1\n2"),
        ([], {"result": []}, '{"result": []}'),
        (
            [{"type": "resource_link", "name": "Log", "uri": "log://1"}],
            None,
            "Link to Log: log://1",
        ),
        ([blob("text/plain", b"Hi")], None, "Hi"),
        ([blob("application/pdf", pdf("Hi"))], None, "[Page 1]\nHi"),
        (
            [blob("application/zip", b"PK\0")],
            None,
            "[a.zip is given to the team. You can't read it.]",
        ),
        (
            [{"type": "audio", "mimeType": "audio/mpeg", "data": "AAAA"}],
            None,
            "[audio.mp3 is given to the team. You can't read it.]",
        ),
    ],
    ids=range(11),
)
async def test_a_result_loses_nothing_and_repeats_nothing(content, structured, expected):
    blocks = CallToolResult.model_validate({"content": content}).content
    assert (await result_of(blocks, structured)).text == expected


async def test_a_picture_reaches_models_and_people_and_instructions_the_caller(team, shop, model):
    shop()
    team.folder.config(models={"default": {"images": True}})
    resource = ("shop__read_resource", {"uri": "shop://hours"})
    model.script = [Say(calls=[("shop__graph", {}), ("shop__read_resource", {}), resource])]
    thread = await team.mention("How are sales?")
    await team.ended(thread)
    first, ada, bob = model.requests
    assert "Prices are in pence." in first.text
    assert "Prices are in pence." not in bob.text
    assert ada.messages[: len(first.messages)] == first.messages
    for request in (ada, bob):
        seen = json.dumps(request.messages)
        assert all(each in seen for each in ("image/png;base64", "Opening hours.", "9 to 6"))
    assert (await team.post(thread, "From shop.graph")).files["image-1.png"].startswith(b"\x89PNG")


async def test_among_hundreds_of_tools_an_agent_searches_and_a_write_is_approved(team, shop, model):
    shop(more_tools=300)
    wrapped = {"name": "shop.report_7", "arguments": {}}
    model.script = [
        Say(calls=[("find_tools", {"query": "cancelling orders"})]),
        Say(calls=[("call_tool", wrapped)]),
    ]
    thread = await team.mention("Report, please")
    card = await team.card(thread, "Approve")
    assert "shop.report" in card.text
    await team.chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert all(list(each.tools) == ["find_tools", "call_tool"] for each in model.requests[:3])
    assert '"name": "shop.cancel"' in model.requests[1].messages[-1]["content"]
    *_, asked, result = model.requests[2].messages
    assert json.loads(asked["tool_calls"][0]["function"]["arguments"]) == wrapped
    assert "nothing" in result["content"]


EITHER = {
    "anyOf": [{"$ref": "#/$defs/ById"}, {"properties": {"name": {}}, "required": ["name"]}],
    "$defs": {"ById": {"properties": {"id": {"type": "integer"}}, "required": ["id"]}},
}
FIND = Tool("ops.find", "Finds.", EITHER, write=True, run=None)


def test_a_choice_at_the_top_of_a_schema_becomes_an_object_and_is_still_checked():
    offered = FIND.definition
    assert offered.schema == {
        "type": "object",
        "properties": {"id": {"type": "integer"}, "name": {}},
        "required": [],
        "$defs": EITHER["$defs"],
    }
    assert '"required": ["name"]' in offered.description
    assert parse_call([FIND], "ops__find", '{"id": 7}', "")[1] is None
    assert parse_call([FIND], "ops__find", "{}", "")[1].code == "bad_arguments"


@pytest.mark.parametrize(
    ("sent", "recorded"), [('{"id": "7"}', {"id": "7"}), ('{"id": ', {"unreadable": '{"id": '})]
)
def test_refused_arguments_are_recorded_as_they_were_sent(sent, recorded):
    call, fault = parse_call([FIND], "ops__find", sent, "")
    assert (json.loads(call.arguments), call.write, fault.code) == (
        recorded,
        False,
        "bad_arguments",
    )
