import asyncio
import time
from contextlib import AsyncExitStack

import pytest

from bot.app import App
from bot.app.usage import UsageReport
from bot.errors import RefusedError, UserError
from bot.llm.prices import PriceList
from bot.meeting import commands as c
from bot.meeting.messages import status
from bot.meeting.values import HERE, Person, Price
from bot.storage.ledger import DEPLOYMENT, HOLD_SECONDS, HOLDS, Balance, balance, period_key
from bot.storage.standalone_meter import StandaloneMeter
from bot.text import money
from bot.transcripts import transcript
from tests.doubles.model import Refuse, Say
from tests.support import app_on, eventually, role
from tests.worker.conftest import KIM

PRICED = {"default": {"price": {"input": 2, "output": 10}, "reply_tokens": 300}}


def cost_at(model):
    return 2 * (model.billed - model.output) + 10 * model.output


async def today(store):
    return await balance(store.redis, period_key("day", time.time()), DEPLOYMENT)


def notices(log):
    return [said.content for said in transcript(log) if said.type == "system"]


@pytest.mark.parametrize(
    ("caps", "reason"),
    [
        ({"deployment": {"day": {"cost": 0.02}}, "on_call_share": 0}, "cost_limit"),
        ({"channel": {"month": {"tokens": 6000}}}, "token_limit"),
        ({"person": {"day": {"tokens": 6000}}}, "token_limit"),
    ],
)
async def test_fifty_meetings_on_three_replicas_can_t_pass_a_cap(
    folder, convene, store, model, caps, reason
):
    folder.config(models=PRICED, caps=caps)
    folder.space(rounds=3, minutes=True)
    ids = [(await convene()).id for _ in range(50)]
    async with AsyncExitStack() as stack:
        drivers = []
        for _ in range(3):
            drivers.append((await stack.enter_async_context(App(folder.project()).open())).driver)
        logs = [await drivers[n % 3].store.log(each) for n, each in enumerate(ids)]
        await asyncio.gather(*(drivers[n % 3].drive(log) for n, log in enumerate(logs)))
    spent, cap = (cost_at(model), 20_000) if reason == "cost_limit" else (model.billed, 6000)
    assert 0.8 * cap < spent <= cap
    assert await today(store) == Balance(model.billed, cost_at(model))
    assert {log.state.ending.reason for log in logs} - {"completed"} == {reason}
    assert sum("% is spent" in line for log in logs for line in notices(log)) == 1


async def test_every_call_is_charged_under_its_purpose(folder, meet, store, model):
    picture = {"price": {"input": 0, "output": 40}}
    folder.config(models=PRICED, image_generator=picture)
    folder.space(tools=["image_generator"], critic=role("Cy"), minutes=True)
    model.script = [
        Say("A chart.", calls=[("image_generator", {"prompt": "A chart"})]),
        Say("Done."),
        Refuse(500),
        Say("Good."),
        Say('{"verdict": "accept"}'),
    ]
    log = await meet()
    usage = await UsageReport.now(app_on(None, store))
    purposes = dict(usage.by("purpose:"))
    assert purposes.keys() == {"turns", "image_generator", "review", "minutes"}
    assert purposes["image_generator"].cost == 40 * purposes["image_generator"].tokens
    assert usage.month[DEPLOYMENT] == Balance(model.billed, sum(b.cost for b in purposes.values()))
    assert log.state.spend.cost == usage.month[f"person:{KIM.id}"].cost
    stats = await folder.cli("stats", "--json")
    assert stats.lines[0]["cost"] == stats.lines[1]["cost"] == log.state.spend.cost / 1e6


async def test_a_cancelled_call_stays_charged(folder, convene, driver, store, model):
    folder.config(caps={"deployment": {"day": {"tokens": 100_000}}})
    model.hold()
    driving = asyncio.create_task(driver.drive(log := await convene()))
    await eventually(lambda: model.requests)
    [call] = log.state.spend.in_flight.values()
    assert await today(store) == Balance(call.tokens, 0, call.tokens)
    await log.submit(c.Stop(KIM))
    await driving
    assert await today(store) == Balance(call.tokens)


@pytest.mark.parametrize("command", [("run", "duo", "Shard?"), ("doctor",)], ids=["run", "doctor"])
async def test_a_killed_call_comes_to_count_as_spent(folder, meet, store, model, db, command):
    folder.config(caps={"deployment": {"day": {"tokens": 100_000}}})
    model.hold()
    process = await folder.start(*command)
    await eventually(lambda: model.requests)
    process.kill()
    await process.wait()
    lost, _, held, _ = await today(store)
    assert lost == held > 0

    [hold] = db.zrange(HOLDS, 0, -1)
    db.zincrby(HOLDS, -HOLD_SECONDS - 1, hold)
    assert await today(store) == Balance(lost)
    folder.config(caps={"deployment": {"day": {"tokens": lost + 10}}, "on_call_share": 0})
    log = await asyncio.wait_for(meet(), HOLD_SECONDS / 2)
    assert (log.state.ending.reason, len(model.requests)) == ("token_limit", 1)


async def test_a_hold_counts_only_in_its_own_accounts(folder, store):
    folder.config(caps={"person": {"day": {"tokens": 1000}}})
    people = KIM, KIM, Person("terminal:lee", "lee")
    tabs = [
        StandaloneMeter(folder.project(), store, HERE, person, "knowledge") for person in people
    ]
    calls = [await tab.reserve("m", PriceList(1, 2), 100, 50) for tab in tabs]
    await tabs[0].settle(calls[0], 10)
    kim = await balance(store.redis, period_key("day", time.time()), f"person:{KIM.id}")
    assert (kim, await today(store)) == (Balance(160, 210, 150, 200), Balance(310, 410, 300, 400))


async def test_a_share_of_the_day_is_kept_for_on_call(folder, meet, store, model):
    caps = {"deployment": {"day": {"tokens": 10_000}}, "on_call_spaces": "pager"}
    folder.config(models=PRICED, caps=caps)
    folder.space("pager")
    tab = StandaloneMeter(folder.project(), store, HERE, KIM, "knowledge")
    await tab.settle(await tab.reserve("m", None, 7900, 0), 7900)
    with pytest.raises(RefusedError, match="kept for on-call"):
        await tab.reserve("m", None, 200, 0)
    routine = await meet()
    assert (routine.state.ending.reason, model.requests) == ("token_limit", [])
    assert "less the 20% kept for on-call (8,000 tokens)" in routine.state.ending.detail
    assert (await meet(space="pager")).state.ending.reason == "completed"
    spaces = [line for line in (await folder.cli("stats", "--json")).lines if "advice" in line]
    assert [line["advice"] for line in spaces] == [None, None]  # the script is not to blame
    folder.config(caps={})
    assert await routine.submit(c.Continue(KIM))


@pytest.mark.parametrize("where", ["space", "config"])
async def test_a_cost_limit_ends_a_meeting_with_its_minutes(folder, meet, model, where):
    folder.config(models=PRICED, caps={"meeting": {"cost": 0.03}} if where == "config" else {})
    folder.space(rounds=100, minutes=True, limits={"cost": 0.03} if where == "space" else {})
    log = await meet()
    assert (log.state.ending.reason, model.speakers[-1]) == ("cost_limit", "Minutes")
    assert 15_000 < cost_at(model) == log.state.spend.cost <= 30_000


async def test_a_meeting_is_warned_at_four_fifths(folder, meet):
    folder.config(models=PRICED)
    folder.space(rounds=100, limits={"tokens": 10_000})
    assert sum("% of its tokens" in line for line in notices(await meet())) == 1


async def test_a_time_limit_cancels_the_call(folder, meet, model):
    folder.space(limits={"seconds": 0.5})
    model.hold()
    log = await meet()
    assert (log.state.ending.reason, log.state.turns.said) == ("time_limit", ())


async def test_no_call_is_made_without_a_price_where_money_is_capped(folder, model):
    folder.space("dear", limits={"cost": 1})
    with pytest.raises(UserError, match="'default' has no price"):
        folder.project().spaces.get("dear")
    folder.space()
    folder.config(caps={"channel": {"month": {"cost": 5}}})
    assert "'default' has no price" in folder.project().check(["duo"])[0].message
    ran = await folder.cli("run", "duo", "Shard?", "--json")
    assert (ran.ending["reason"], model.requests) == ("failed", [])


@pytest.mark.parametrize(
    ("config", "why"),
    [
        ({"caps": {"person": {"meetings_at_once": 2}}}, "kim already has 2 meetings at work"),
        (
            {"caps": {"channel": {"meetings_at_once": 2}}},
            "this channel already has 2 meetings at work",
        ),
        ({"models": {"default": {"calls_at_once": 2}}}, "the model test-model is busy"),
    ],
)
async def test_those_past_a_limit_queue_in_turn_and_say_so(
    folder, convene, driver, model, db, config, why
):
    folder.config(**config)
    folder.space(roles=[role("Ada")])
    gates, logs, driving = [model.hold() for _ in range(5)], [], []
    for n in range(5):
        logs.append(await convene(f"Topic {n}"))
        driving.append(asyncio.create_task(driver.drive(logs[-1])))
        await eventually(lambda: logs[-1].state.running.queued or len(model.requests) == len(logs))
    assert [status(log.state) for log in logs[2:]] == [f"queued, as {why}"] * 3
    await logs[2].submit(c.Stop(KIM))
    gates[0].set()
    await eventually(lambda: len(model.requests) == 3)
    assert ("Topic 3" in model.requests[2].text, bool(logs[4].state.running.queued)) == (True, True)
    for gate in gates:
        gate.set()
    await asyncio.gather(*driving)
    assert notices(logs[4])[0] == f"This meeting is queued, as {why}. It goes on by itself."
    assert db.keys("*seated*") == db.keys("*waiting*") == []


def test_money_is_counted_in_whole_millionths():
    assert [Price(0.15, 0.6).of(*call) for call in ((0, 0), (1, 0), (1000, 500))] == [0, 1, 450]
    assert list(map(money, (0, 450, 20_000, 1_234_567_800))) == [
        "0.00",
        "0.00045",
        "0.02",
        "1,234.5678",
    ]
