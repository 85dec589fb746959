"""Meetings that outgrow their model's context, or use all of their budget."""

import asyncio

import pytest

from bot.meeting import commands as c
from bot.meeting import events as e
from tests.doubles.model import Refuse, Say
from tests.support import eventually, role
from tests.worker.conftest import KIM

SUMMARISERS = ("the summariser", "摘要员")


def with_context(model, tokens, filler, code="context_length_exceeded"):
    def reply(request):
        if len(request.text.encode()) // 4 > tokens:
            return Refuse(400, code=code)
        if request.speaker in SUMMARISERS:
            return f"Summary {len(model.requests)}."
        return f"Point {len(model.requests)}. {filler}"

    model.reply = reply


@pytest.mark.parametrize(
    ("topic", "filler"), [("Shard?", "word " * 200), ("要分库吗", "预算" * 150)]
)
@pytest.mark.parametrize("known", [True, False], ids=["size known", "overflow error"])
async def test_old_turns_are_summarised_and_peoples_words_are_kept(
    folder, model, convene, driver, topic, filler, known
):
    folder.config(models={"default": {"context_tokens": 2500} if known else {}})
    folder.space(rounds=10, minutes=True, rule_sets=[{"content": "Use metric units."}])
    with_context(model, 2500, filler)
    log = await convene(topic)
    await log.submit(c.Reply(KIM, "We have only 2 TB."))
    await driver.drive(log)

    assert (log.state.ending.reason, len(log.state.turns.said)) == ("completed", 20)
    assert log.state.spend.tokens == model.billed
    summaries = [event for event, _ in log.events() if isinstance(event, e.Summarised)]
    last = [request for request in model.requests if request.speaker == "Bob"][-1].text
    assert all(kept in last for kept in (topic, "metric", "only 2 TB", "Summary"))
    assert "Point 1. " not in last
    refused = len(model.requests) - 21 - len(summaries)
    assert refused == (0 if known else len(summaries))


async def test_a_summary_that_overflows_takes_on_less(folder, model, meet):
    folder.space(rounds=4)
    overflow = Refuse(400, code="exceed_context_size_error")
    model.script = [*(f"Point {n}. " * 50 for n in range(6)), overflow, overflow, "Summary."]
    log = await meet()
    assert (log.state.ending.reason, len(log.state.turns.said)) == ("completed", 8)
    assert len(model.requests[8].text) < len(model.requests[7].text)


async def test_a_topic_that_can_never_fit_fails_with_the_cure(model, meet):
    with_context(model, 100, "")
    ending = (await meet(topic="word " * 1000)).state.ending
    assert (ending.reason, len(model.requests)) == ("failed", 1)
    assert "larger" in ending.detail


async def test_twelve_rounds_play_out_in_24000_output_tokens(folder, model, meet):
    folder.space(mode="role_play", rounds=12, minutes=True, limits={"output_tokens": 24_000})
    label = {"Ada": "Instruction", "Bob": "Solution", "Minutes": "All"}
    model.reply = lambda r: f"{label[r.speaker]}: part {len(model.requests)}. " + "word " * 750
    log = await meet()
    assert (log.state.ending.reason, len(model.requests)) == ("round_limit", 25)
    assert not any(spoke.cut for spoke in log.state.turns.spoken.values())


async def test_a_panel_writes_at_the_same_time(folder, model, convene, driver):
    folder.space(mode="panel", roles=[role("Ada"), role("Bob"), role("Cy")])
    gate = asyncio.Event()
    model.reply = lambda request: Say(request.speaker, gate=gate)
    log = await convene()
    driving = asyncio.create_task(driver.drive(log))
    await eventually(lambda: len(model.requests) == 3)
    gate.set()
    await driving
    assert list(map(log.state.text, log.state.turns.said)) == ["Ada", "Bob", "Cy"]


@pytest.mark.parametrize("limit", [2500, 4000, 9000])
async def test_a_panel_at_its_limit_still_gets_minutes_from_the_model(folder, model, meet, limit):
    roles = [role("Ada"), role("Bob"), role("Cy")]
    folder.space(mode="panel", roles=roles, rounds=9, minutes=True, limits={"tokens": limit})
    model.reply = lambda _: "word " * 3000
    log = await meet()
    assert (log.state.ending.reason, model.speakers[-1]) == ("token_limit", "Minutes")
    assert model.billed <= limit


async def test_competing_drafts_get_no_write_tool(folder, model, meet):
    folder.ops()
    folder.space(tools=["ops.echo", "ops.roll_back"], critic="human", candidates=2)
    await meet()
    assert [request.tools for request in model.requests] == [["ops__echo"]] * 2


async def test_tool_results_do_not_use_up_a_budget_that_nobody_set(folder, model, meet):
    folder.ops()
    folder.space(roles=[role("Ada", tools=["ops.echo"])])
    model.script = [Say(calls=[("ops__echo", {"text": "数", "times": 9000})] * 3)] * 8
    assert (await meet()).state.ending.reason == "completed"
