"""Agents see both ends of a long result, and can search and page the rest."""

import pytest

from bot.meeting import commands as c
from tests.data.parts import AT_THE_KEYBOARD
from tests.doubles.model import DIALECTS, Say
from tests.llm.conftest import use
from tests.llm.test_dialects import after_a_restart

__all__ = ["use"]

pytestmark = pytest.mark.filterwarnings("ignore:.*rejected a replayed thinking block")

LOGS = '''
def tail(lines: int, fails: bool = False) -> str:
    """Reads the service's log."""
    log = [f"{n:06} GET /health 200" for n in range(lines)]
    log[lines // 2] = "WARN pool exhausted"
    text = "\\n".join(["Starting", *log, "FATAL disk full"])
    if fails:
        raise OSError(text)
    return text


def rotate() -> str:
    """Starts a new log."""
    return "Rotated."
'''


@pytest.fixture
def meet(meet, folder):
    folder.write("service_logs.py", LOGS)
    logs = {"functions": ["service_logs:tail", "service_logs:rotate"], "read_only": ["tail"]}
    folder.config(python_tools={"logs": logs})
    folder.space(tools=["logs.tail"])
    return meet


def tail(lines=2000, **more):
    return Say(calls=[("logs__tail", {"lines": lines, **more})])


def read(result=1, **more):
    return Say(calls=[("read_result", {"result": result, **more})])


def last(request):
    return request.messages[-1]["content"]


@pytest.mark.parametrize("topic", ["Shard?", "要分片吗？"])
@pytest.mark.parametrize("call", [tail(), tail(100_000), tail(fails=True)], ids=range(3))
async def test_a_logs_last_line_reaches_every_agent(model, meet, call, topic):
    model.script = [call]
    log = await meet(topic=topic)
    assert len(log.state.executions[0].end.result) <= 1_000_000
    for request in model.requests[1:]:
        seen = [part in request.text for part in ("Starting", "WARN", "FATAL", "result=1")]
        assert (seen, len(request.text) < 12_000) == ([True, False, True, True], True)


async def test_it_is_offered_once_a_result_is_shortened_and_finds_the_middle(model, meet):
    model.script = [tail(10), read(), tail(), read(3, search="warn"), read(3, offset=22_990)]
    log = await meet()
    offered = ["read_result" in request.tools for request in model.requests]
    assert offered == [False, False, False, True, True, True, False]  # Bob has no tools
    assert log.state.executions[1].end.code == "not_allowed"
    assert "\n23009: WARN pool exhausted\n" in last(model.requests[4])
    assert "WARN pool" in last(model.requests[5])
    assert "truncated" not in last(model.requests[5])


async def test_a_later_act_reads_it_unless_it_has_no_tools(folder, model, meet):
    acts = [{"name": "look"}, {"name": "check", "tools": ["logs.*"], "writes": 0}]
    folder.space(tools=["logs.tail"], rounds=3, acts=[*acts, {"name": "talk", "tools": []}])
    model.script = [tail(), "Seen.", "Yes.", read(search="WARN")]
    await meet()
    assert "WARN pool" in last(model.requests[4])
    assert model.requests[-2].tools == []


async def test_another_meetings_result_is_out_of_reach(model, meet):
    model.script = [tail(), "Seen.", "Yes.", tail(10), tail(3000), read(1), read(0), read(-1)]
    await meet()
    ends = [execution.end for execution in (await meet()).state.executions[2:]]
    assert [(end.code, end.result[-15:]) for end in ends] == [("not_found", "Choose from: 2.")] * 3


@pytest.mark.parametrize("provider", DIALECTS)
async def test_another_process_reads_it_with_any_model(folder, model, use, meet, provider):
    use(provider, {"window": 0})
    folder.space(tools=["logs.*"])
    model.script = [tail(), Say(calls=[("logs__rotate", {})]), read(search="WARN")]
    waiting = await meet()
    log = await after_a_restart(folder, waiting.id, c.Respond("approve", 1, AT_THE_KEYBOARD))
    assert log.state.ending.reason == "completed"
    assert log.state.executions[2].end.result == "23009: WARN pool exhausted"


@pytest.mark.parametrize(("name", "by_the_server"), [("claude-sonnet-5-5", True), ("ours", False)])
async def test_reasoning_that_is_bound_to_the_old_tools_is_dropped(
    model, use, meet, name, by_the_server
):
    use("anthropic", {"model": name}, api="messages")
    model.script = [tail(), read(search="WARN")]
    log = await meet()
    assert (log.state.ending.reason, len(model.refused)) == ("completed", 1)
    assert ("drop_block" in str(model.requests[1].body)) == by_the_server
    assert "WARN pool" in last(model.requests[2])
