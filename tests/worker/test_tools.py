"""Tools, through a real MCP server."""

import asyncio

import pytest
from redis import RedisError

from bot.meeting.values import TERMINAL_POLICY
from bot.meeting.waits import phase
from tests.doubles.model import Say
from tests.support import eventually, respond
from tests.worker.conftest import KIM

ROLL_BACK = Say("Why.", [("ops__roll_back", {"service": "api"})])


@pytest.fixture
def meet(meet, folder):
    folder.ops()
    folder.space(tools=["ops.*"])
    return meet


def ends(log):
    return [(use.end.outcome, use.end.result) for use in log.state.executions]


async def approve(log, driver):
    await log.submit(respond("approve", 0, KIM, TERMINAL_POLICY))
    await driver.drive(log)


async def test_a_role_gets_only_its_tools_with_their_schemas(folder, model, meet):
    folder.space(tools=["ops.service_status"])
    calls = [("ops__service_status", {"service": "api"}), *ROLL_BACK.calls]
    model.script = [Say(calls=calls)]
    log = await meet(lambda *_: None)
    [tool] = model.requests[0].body["tools"]
    assert tool["function"]["parameters"]["required"] == ["service"]
    assert model.requests[-1].tools == []
    assert [outcome for outcome, _ in ends(log)] == ["ok", "error"]
    assert "api is failing" in model.requests[-1].text
    assert folder.writes == []


@pytest.mark.parametrize("arguments", ['{"service": ', "[]", '{"service": 5}', '{"version": NaN}'])
async def test_bad_arguments_go_back_to_the_agent_and_bother_nobody(model, meet, arguments):
    model.script = [Say(calls=[("ops__roll_back", arguments)])]
    log = await meet()
    assert (log.state.ending.reason, ends(log)[0][0]) == ("completed", "error")
    assert "arguments" in model.requests[1].messages[-1]["content"]


async def test_a_server_that_dies_is_started_again(model, meet):
    model.script = [Say(calls=[("ops__crash", {})]), Say(calls=[("ops__echo", {"text": "Up."})])]
    (died, _), again = ends(await meet())
    assert (died, again) == ("error", ("ok", "Up."))


@pytest.mark.parametrize(("trusted", "doing"), [(False, "approval"), (True, "ended")])
async def test_a_servers_own_hint_counts_only_by_choice(folder, model, meet, trusted, doing):
    folder.ops(trust_hints=trusted)
    model.script = [Say(calls=[("ops__tidy_up", {"service": "api"})])]
    assert phase((await meet()).state) == doing


@pytest.mark.parametrize("where", ["config", "role"])
async def test_a_tool_that_is_taken_away_does_not_run(folder, model, meet, driver, where):
    model.script = [ROLL_BACK]
    log = await meet()
    folder.config(mcp_servers={}) if where == "config" else folder.space(tools=["ops.echo"])
    await approve(log, driver)
    assert folder.writes == []
    assert "taken away" in ends(log)[0][1]


async def test_a_write_that_times_out_is_unknown(folder, model, meet, driver):
    folder.ops(timeout_seconds=0.5)
    model.script = [Say(calls=[("ops__migrate", {"service": "api"})])]
    log = await meet()
    await approve(log, driver)
    assert (ends(log)[0][0], len(folder.writes)) == ("unknown", 1)


@pytest.mark.parametrize(
    ("server", "tool", "cause"),
    [
        ({"command": "no-such-program"}, "ops.*", "No such file"),
        ({"args": ["-c", "import missing_module"]}, "ops.*", "missing_module"),
        ({"env": {"A": "${NOT_SET}"}}, "ops.*", "Set NOT_SET"),
        ({}, "ops.roll_bak", "Did you mean 'ops.roll_back'?"),
    ],
)
async def test_a_server_that_is_set_up_wrong_is_named(folder, model, meet, server, tool, cause):
    folder.ops(**server)
    folder.space(tools=[tool])
    ending = (await meet()).state.ending
    assert (ending.reason, model.requests) == ("failed", [])
    assert cause in ending.detail


async def test_a_server_over_http_gets_its_headers_and_cannot_leak_them(
    folder, model, meet, driver
):
    url = await folder.remote_ops()
    driver.project.environment["OPS_TOKEN"] = "ops-0123456789"
    headers = {"Authorization": "Bearer ${OPS_TOKEN}"}
    folder.ops(command=None, args=None, url=url, headers=headers)
    model.script = [Say("Why.", [*ROLL_BACK.calls, ("ops__whoami", {})])]
    log = await meet()
    await approve(log, driver)
    assert ends(log) == [("ok", "api now runs version 41"), ("ok", "Bearer [secret]")]
    assert len(folder.writes) == 1


async def test_a_tool_outside_the_act_is_refused(folder, model, meet):
    acts = [{"name": "look", "tools": ["ops.echo"]}, {"name": "do", "tools": []}]
    folder.space(tools=["ops.*", "code_executor"], acts=acts, rounds=2)
    model.script = [Say(calls=[("code_executor", {"code": "1"}), *ROLL_BACK.calls])]
    log = await meet()
    assert [request.tools for request in model.requests[::3]] == [["ops__echo"], []]
    assert [use.end.code for use in log.state.executions] == ["not_allowed"] * 2


async def test_a_picture_that_the_budget_cannot_pay_for_is_not_asked_for(folder, model, meet):
    folder.space(tools=["image_generator"], limits={"tokens": 3000})
    model.script = [Say(calls=[("image_generator", {"prompt": "A logo"})])]
    log = await meet()
    assert (log.state.executions[0].end.code, model.pictures) == ("not_allowed", [])


async def test_a_policy_under_a_misspelt_name_stops_its_source(folder, meet):
    folder.config(approvals={"tools": {"ops.rollback": {"quorum": 2}}})
    assert "Did you mean 'ops.roll_back'?" in (await meet()).state.ending.detail


async def test_with_every_tool_granted_a_dead_server_is_reported_once(folder, model, meet):
    folder.ops(command="no-such-program")
    folder.space(tools=["*"], rounds=2)
    assert (await meet()).state.ending.reason == "completed"
    assert model.requests[-1].text.count("'ops' can't be used") == 1


async def test_another_meeting_does_not_disturb_a_running_write(
    folder, model, meet, driver, monkeypatch
):
    model.script = [Say(calls=[("ops__migrate", {"service": "api"})])]
    log = await meet()
    writing = asyncio.create_task(approve(log, driver))
    await eventually(lambda: folder.writes)
    with monkeypatch.context() as patch:
        patch.setattr("bot.tools.mcp.source.CONNECT_SECONDS", 0)  # as if it were too busy to answer
        await meet()
    folder.write("release", "")
    await writing
    assert ends(log) == [("ok", "migrated")]


async def test_an_on_call_meeting_with_no_tools_says_so(folder, model, meet):
    folder.config(mcp_servers={})
    await meet(space="on-call")
    assert model.requests[-1].text.count("nothing is checked") == 1


def reads_when(folder, when="tool.arguments.version == 0", tool="roll_back", **keys):
    folder.ops(read_only=[{"tool": tool, "when": when}], **keys)


def roll_back(*versions):
    return Say("Why.", [("ops__roll_back", {"service": "api", "version": v}) for v in versions])


async def test_one_tool_reads_at_once_and_waits_to_write(folder, model, meet, driver):
    reads_when(folder)
    model.script = [roll_back(0, 7)]
    log = await meet()
    assert (phase(log.state), [w["version"] for w in folder.writes]) == ("approval", [0])
    await log.submit(respond("approve", 1, KIM, TERMINAL_POLICY))
    await driver.drive(log)
    assert [w["version"] for w in folder.writes] == [0, 7]


async def test_a_condition_outranks_the_servers_hint(folder, model, meet):
    reads_when(folder, "tool.arguments.service == 'test'", "tidy_up", trust_hints=True)
    model.script = [Say(calls=[("ops__tidy_up", {"service": "api"})])]
    assert (phase((await meet()).state), folder.writes) == ("approval", [])


async def test_a_turn_that_may_not_write_still_reads_with_it(folder, model, meet):
    reads_when(folder)
    folder.space(tools=["ops.*"], acts=[{"name": "look", "writes": 0}])
    model.script = [roll_back(7, 0)]
    log = await meet()
    [tool] = model.requests[0].body["tools"]
    assert tool["function"]["description"].endswith("tool.arguments.version == 0")
    assert [use.end.code for use in log.state.executions] == ["not_allowed", None]
    assert "this turn may only read" in model.requests[1].text
    assert [w["version"] for w in folder.writes] == [0]


async def test_a_write_that_is_edited_into_a_read_still_needs_approval(folder, model, meet, driver):
    reads_when(folder)
    model.script = [roll_back(7)]
    log = await meet()
    edited = '{"service": "api", "version": 0}'
    await log.submit(respond("amend", 0, KIM, TERMINAL_POLICY, arguments=edited))
    await driver.drive(log)
    assert (phase(log.state), folder.writes) == ("approval", [])


@pytest.mark.parametrize(("version", "code", "runs"), [(0, None, 1), (1, "not_allowed", 0)])
async def test_a_read_left_by_a_dead_worker_is_judged_again(
    folder, model, convene, driver, meet, monkeypatch, version, code, runs
):
    async def dies(*_):
        raise RedisError

    reads_when(folder)
    model.script = [roll_back(0)]
    log = await convene()
    with monkeypatch.context() as patch:
        patch.setattr("bot.worker.driver.run_tool_call", dies)
        with pytest.raises(RedisError):
            await driver.drive(log)
    reads_when(folder, f"tool.arguments.version == {version} ")
    await driver.drive(log)
    assert (log.state.executions[0].end.code, len(folder.writes)) == (code, runs)


async def test_a_freeze_stops_only_the_calls_that_write(folder, model, meet, driver):
    reads_when(folder)
    await folder.cli("freeze")
    model.script = [roll_back(0, 7)]
    log = await meet()
    await log.submit(respond("approve", 1, KIM, TERMINAL_POLICY))
    await driver.drive(log)
    assert [w["version"] for w in folder.writes] == [0]
