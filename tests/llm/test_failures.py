"""Servers that fail, in the ways that real ones do."""

import asyncio
import itertools

import pytest
from aiohttp import web

from bot.llm.retries import next_wait
from bot.meeting import commands as c
from bot.meeting import events as e
from tests.doubles.model import DIALECTS, Model, Raw, Refuse, Say
from tests.llm.conftest import AT_ONCE, notices, on_each_api, streamed, turns
from tests.worker.conftest import KIM

pytestmark = pytest.mark.usefixtures("no_backoff")


def retries(log):
    return [event.why for event, _ in log.events() if isinstance(event, e.Retrying)]


def endless(chunk, content_type, pause=0, status=200):
    async def respond(http):
        response = web.StreamResponse(status=status, headers={"Content-Type": content_type})
        await response.prepare(http)
        while True:
            await response.write(chunk)
            await asyncio.sleep(pause)

    return Raw(respond)


@on_each_api
@streamed
async def test_a_filtered_reply_is_paid_for_and_tried_again(model, use, meet, provider, on_text):
    use(provider)
    model.script = [Say("It is safe to delete the", finish="content_filter"), "Keep it."]
    log = await meet(on_text)
    assert (turns(log)[0], log.state.spend.tokens) == ("Keep it.", model.billed)
    assert "content filter" in retries(log)[0]


@pytest.mark.parametrize(
    ("finish", "cause"), [("content_filter", "content filter"), ("error", "in the middle")]
)
async def test_a_reply_that_keeps_breaking_off_fails_with_its_true_cause(
    model, meet, finish, cause
):
    model.reply = lambda _: Say("It is safe to delete the", finish=finish)
    log = await meet()
    assert (turns(log), len(model.requests)) == ([], 3)
    assert cause in log.state.ending.detail


@on_each_api
@streamed
async def test_a_reply_that_breaks_off_is_no_turn(model, use, meet, provider, on_text):
    use(provider)
    model.script = [Say("Half a th", broken=True), "Whole."]
    log = await meet(on_text)
    assert (turns(log)[0], len(log.state.spend.lost)) == ("Whole.", 1)


@on_each_api
@pytest.mark.parametrize(
    "refusal",
    [Refuse(400, code="tool_use_failed"), Refuse(529, "Overloaded"), Refuse(429), Refuse(500)],
    ids=lambda refusal: str(refusal.status),
)
async def test_a_passing_failure_is_tried_again_for_nothing(model, use, meet, provider, refusal):
    use(provider)
    model.script = [refusal, refusal]
    log = await meet()
    assert (log.state.ending.reason, log.state.spend.tokens) == ("completed", model.billed)


async def test_an_overloaded_provider_is_waited_out_for_two_minutes(model, meet, monkeypatch):
    model.reply = lambda _: Refuse(503)
    await meet()
    monkeypatch.setattr("bot.llm.retries.LONGEST_BACKOFF", 30)
    waits = (next_wait("overloaded", earlier=n, refused=True) for n in itertools.count())
    waits = list(itertools.takewhile(bool, waits))
    assert len(model.requests) == len(waits) + 1
    assert sum(waits) > 120


@pytest.mark.parametrize("provider", ["openrouter", "gemini", "mistral", "openai", "anthropic"])
async def test_the_cause_is_given_in_the_providers_words(model, use, meet, provider):
    use(provider)
    model.reply = lambda _: Refuse(400, "This region is closed.")
    assert "(This region is closed.)" in (await meet()).state.ending.detail


@pytest.mark.parametrize(("provider", "api"), [("plain", "chat"), ("anthropic", "messages")])
async def test_with_a_chosen_api_a_refusal_is_told_as_it_is(model, use, meet, provider, api):
    use(provider, api=api)
    model.script = [Refuse(400, "This region is closed.")]
    assert "(This region is closed.)" in (await meet()).state.ending.detail


@pytest.mark.parametrize("provider", ["gemini", "kimi", "anthropic", "openai", "vllm", "llamacpp"])
async def test_a_prompt_that_is_too_long_is_summarised(folder, model, use, meet, provider):
    use(provider, {"window": 5000})
    folder.space(rounds=6)
    model.reply = lambda request: (
        "In short." if request.speaker == "the summariser" else "word " * 500
    )
    log = await meet()
    assert log.state.ending.reason == "completed"
    assert log.state.history.summary


async def test_a_server_that_drops_messages_is_found_out(folder, model, use, meet):
    use("ollama")
    folder.space(rounds=6)
    model.reply = lambda _: "word " * 500
    [notice] = notices(await meet())
    assert "'context_tokens'" in notice

    use("ollama", context_tokens=4096)
    model.reply = lambda request: (
        "In short." if request.speaker == "the summariser" else "word " * 300
    )
    assert "dropping" not in str(notices(await meet()))


@on_each_api
@streamed
async def test_the_timeout_bounds_a_reply_that_drips_in(model, use, meet, provider, on_text):
    use(provider, timeout_seconds=0.5)
    model.script = [endless(b"\n", "text/event-stream" if on_text else "application/json", 0.05)]
    assert "did not answer in 0.5 s" in retries(await meet(on_text))[0]


@on_each_api
@pytest.mark.parametrize("status", [200, 500])
async def test_a_body_with_no_end_is_cut_off(model, use, meet, provider, status):
    use(provider)
    model.script = [endless(b" " * 100_000, "application/json", status=status)]
    assert "more than a reply can hold" in (await meet()).state.ending.detail


@on_each_api
@streamed
async def test_a_web_page_in_place_of_a_reply_blames_the_address(
    model, use, meet, provider, on_text
):
    async def page(_):
        return web.Response(text="<html>Sign in</html>", content_type="text/html")

    use(provider)
    model.reply = lambda _: Raw(page)
    assert "'base_url'" in (await meet(on_text)).state.ending.detail


@pytest.fixture
async def spare(folder):
    async with Model(DIALECTS["glm"]) as spare:
        entry = {"name": "glm-5", "base_url": spare.url, "fallback": "default"}
        folder.config(models={"default": {"fallback": "spare"}, "spare": entry})
        yield spare


@pytest.mark.parametrize(
    ("refusal", "tries"),
    [(Refuse(503), 3), (Refuse(402), 1), (Refuse(429, headers={"Retry-After": "60"}), 1)],
)
async def test_a_fallback_takes_over_and_the_thread_is_told(model, spare, meet, refusal, tries):
    model.reply = lambda _: refusal
    log = await meet()
    assert (log.state.ending.reason, len(model.requests), spare.speakers) == (
        "completed",
        tries,
        ["Ada", "Bob"],
    )
    [notice] = notices(log)
    assert f"HTTP {refusal.status}" in notice
    assert "'glm-5' takes over" in notice


async def test_turns_at_the_same_time_fall_back_together(folder, model, spare, meet):
    folder.space(mode="panel")
    model.reply = lambda _: Refuse(402)
    log = await meet()
    assert (log.state.ending.reason, len(notices(log))) == ("completed", 1)


async def test_a_wrong_setting_is_not_hidden_by_the_fallback(model, spare, meet):
    model.script = [Refuse(401)]
    assert ((await meet()).state.ending.reason, spare.requests) == ("failed", [])


async def test_when_both_are_down_it_fails_and_resumes_on_the_first(model, spare, meet, driver):
    model.script, spare.script = [Refuse(402)], [Refuse(500, headers=AT_ONCE)] * 6
    log = await meet()
    assert (log.state.ending.reason, len(spare.requests)) == ("failed", 6)
    await log.submit(c.Resume(KIM))
    await driver.drive(log)
    assert (log.state.ending.reason, model.speakers) == ("completed", ["Ada", "Ada", "Bob"])
