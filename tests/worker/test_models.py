"""Model calls, through the real SDK."""

import asyncio
from email.utils import formatdate
from time import time

import pytest

from bot.meeting import commands as c
from bot.meeting import events as e
from tests.doubles.model import Model, Refuse, Say
from tests.support import KEY, free_port, role
from tests.worker.conftest import KIM

AT_ONCE = {"Retry-After": "0"}
streamed = pytest.mark.parametrize("on_text", [None, lambda *_: None], ids=["whole", "streamed"])


def turns(log):
    return [event.text for event, _ in log.events() if isinstance(event, e.Spoke)]


@streamed
async def test_the_total_is_what_the_server_billed(folder, model, meet, on_text):
    folder.space(rounds=3, minutes=True)
    model.script = [
        "<|endoftext|> 你好 😀",
        Refuse(429, headers=AT_ONCE),
        Refuse(503, headers=AT_ONCE),
    ]
    log = await meet(on_text)
    assert (log.state.ending.reason, len(turns(log))) == ("completed", 6)
    assert turns(log)[0] == "<|endoftext|> 你好 😀"
    assert log.state.spend.tokens == model.billed


@pytest.mark.parametrize("text", ["word " * 3000, "预算" * 3000], ids=["English", "Chinese"])
@pytest.mark.parametrize("limit", [100, 900, 2500, 9000, 20_000])
async def test_the_bill_stays_within_the_limit(folder, model, meet, text, limit):
    folder.space(rounds=20, minutes=True, limits={"tokens": limit})
    model.reply = lambda _: text
    log = await meet()
    assert log.state.ending.reason == "token_limit"
    assert log.state.spend.tokens == model.billed <= limit


async def test_with_no_limit_set_the_longest_replies_play_out(folder, model, meet):
    folder.space(rounds=6, minutes=True)
    model.reply = lambda _: "预算" * 3000
    assert (await meet(topic="背景" * 9000)).state.ending.reason == "completed"


async def test_output_tokens_count_completions_alone(folder, model, meet):
    folder.space(rounds=20, limits={"output_tokens": 1000})
    model.reply = lambda _: "word " * 240
    assert (await meet()).state.ending.reason == "token_limit"
    assert 800 < model.output <= 1000 < model.billed


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time() + 2.5, usegmt=True)])
async def test_retry_after_is_honoured(model, meet, header):
    model.reply = lambda _: (
        "Hi." if model.requests[1:] else Refuse(429, headers={"Retry-After": header()})
    )
    await meet()
    assert model.requests[1].time - model.requests[0].time >= 0.99


@streamed
async def test_a_timeout_or_broken_answer_is_retried_and_stays_charged(
    folder, model, meet, on_text
):
    folder.config(models={"default": {"timeout_seconds": 1}})
    model.hold()
    model.script += [Say("Half a th", broken=True), "Whole."]
    log = await meet(on_text)
    assert turns(log)[0] == "Whole."
    assert len(log.state.spend.lost) == 2
    assert log.state.spend.tokens >= model.billed


@pytest.mark.parametrize(
    ("replies", "cure"),
    [
        ([Refuse(401, f"Bad key {KEY}, or sk-test-01***ghij")], "OPENAI_API_KEY"),
        ([Refuse(404, "No such model")], "Check the model's name"),
        ([Refuse(429, code="insufficient_quota")], "Add credit"),
        ([Refuse(500, headers=AT_ONCE)] * 6, "Wait for the provider"),
        ([Say("Never said.", thinks=20_000)], "reply_tokens"),
    ],
)
async def test_a_lasting_error_fails_with_its_cure_and_can_be_resumed(
    model, meet, driver, db, replies, cure
):
    model.script = ["First.", *replies]
    log = await meet()
    assert (log.state.ending.reason, len(model.requests)) == ("failed", 1 + len(replies))
    assert cure in log.state.ending.detail
    assert "sk-test" not in str(db.xrange(*db.keys("*:log:*")))

    await log.submit(c.Resume(KIM))
    await driver.drive(log)
    assert (log.state.ending.reason, len(turns(log))) == ("completed", 2)
    assert log.state.spend.tokens == model.billed


async def test_a_server_that_cannot_be_reached_costs_nothing(folder, convene, driver):
    folder.config(models={"default": {"base_url": f"http://127.0.0.1:{free_port()}/v1"}})
    log = await convene()
    driving = asyncio.create_task(driver.drive(log))
    await log.until(lambda state: state.turns.open[0].retry)
    assert "can't be reached" in log.state.turns.open[0].retry.why
    await log.submit(c.Stop(KIM))
    await driving
    assert log.state.spend.tokens == 0


async def test_a_server_that_sends_no_usage_is_counted_by_us(model, meet):
    model.reply = lambda _: Say("Some words.", usage=False)
    assert model.billed == 0 < (await meet()).state.spend.tokens


async def test_a_model_that_refuses_max_tokens_gets_the_newer_name(model, meet):
    model.script = [Refuse(400, "Use 'max_completion_tokens' instead.")]
    await meet()
    assert ["max_tokens" in request.body for request in model.requests] == [True, False, False]


async def test_each_role_uses_its_own_model(folder, model, meet, driver):
    async with Model() as other:
        driver.project.environment["OTHER_KEY"] = folder.env["OTHER_KEY"] = "other-key-123"
        entry = {"name": "big", "base_url": other.url, "api_key_env": "OTHER_KEY", "temperature": 0}
        folder.config(models={"deep": entry})
        folder.space(roles=[role("Ada", model="deep"), role("Bob")])
        await meet()
    [ada], [bob] = other.requests, model.requests
    assert (ada.body["model"], ada.key, ada.body["temperature"]) == ("big", "other-key-123", 0)
    assert (bob.body["model"], bob.key, "temperature" in bob.body) == ("test-model", KEY, False)


async def test_a_turn_loses_its_signature_and_any_secret(model, meet):
    model.script = ["**Ada:** Ada: hello", f"The key is {KEY}."]
    assert turns(await meet()) == ["Ada: hello", "The key is [secret]."]
