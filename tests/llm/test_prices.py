"""What is reported is what the provider invoices."""

import pytest

from bot.llm.model import Usage
from bot.llm.prices import PriceList
from bot.storage.ledger import DEPLOYMENT, charged, period_key
from tests.llm.conftest import streamed

LONG_TOPIC = "Shall we shard the database? " * 400


def problems(folder):
    return [(each.severity, each.message) for each in folder.project().check(["duo"])]


@streamed
@pytest.mark.parametrize("provider", ["openai", "openai-old", "anthropic", "openrouter"])
async def test_with_no_price_set_the_cost_is_the_invoice(
    folder, model, use, meet, store, provider, on_text
):
    use(provider)
    folder.space(rounds=4, minutes=True)
    log = await meet(on_text, topic=LONG_TOPIC)
    assert log.state.spend.cost / 1e6 == pytest.approx(model.dollars, rel=0.002)
    ledger = await charged(store.redis, period_key("day", log.state.running.began), DEPLOYMENT)
    assert ledger.cost == log.state.spend.cost


async def test_claude_reads_most_of_a_meeting_from_its_cache(folder, model, use, meet):
    use("anthropic")
    folder.space(rounds=6)
    spend = (await meet(topic=LONG_TOPIC)).state.spend
    assert spend.cost < 0.5 * (2 * spend.prompt + 10 * spend.output)


async def test_a_configured_price_wins(folder, model, use, meet):
    price = {"input": 20, "cached_input": 1, "cache_write": 25, "output": 100}
    use("openai", price=price)
    folder.space(rounds=3)
    log = await meet(topic=LONG_TOPIC)
    assert log.state.spend.cost / 1e6 == pytest.approx(10 * model.dollars, rel=0.002)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("limit", [0.02, 0.03, 0.05])
async def test_a_limit_holds_with_cache_writes_at_their_price(
    folder, model, use, meet, provider, limit
):
    use(provider)
    folder.space(rounds=20, limits={"cost": limit})
    model.reply = lambda _: "word " * 900
    assert (await meet(topic=LONG_TOPIC)).state.ending.reason == "cost_limit"
    assert 0 < model.dollars <= limit


def test_a_long_prompt_is_billed_at_its_tier():
    prices = PriceList(1, 2, tiers=((1000, PriceList(10, 20)),))
    assert [prices.cost(Usage(prompt, 1)) for prompt in (1000, 1001)] == [1002, 10_030]


@pytest.mark.parametrize(
    ("config", "is_counted"),
    [
        ({}, True),
        ({"currency": "EUR"}, False),
        ({"image_generator": {"price": {"input": 5, "output": 40}}}, False),
        ({"image_generator": {"price": {"input": 5, "output": 40}}, "currency": "usd"}, True),
    ],
)
@pytest.mark.parametrize("provider", ["openai-old", "openrouter"])
async def test_dollars_are_never_added_to_another_currency(
    folder, use, meet, provider, config, is_counted
):
    use(provider)
    folder.config(**config)
    assert bool((await meet()).state.spend.cost) == is_counted


def test_check_says_when_a_cap_is_counted_in_dollars(folder, use):
    use("openai-old")
    folder.space()
    folder.config(caps={"deployment": {"day": {"cost": 5}}})
    [(severity, message)] = problems(folder)
    assert (severity, "'currency: USD'" in message) == ("warning", True)
    folder.config(currency="USD")
    assert problems(folder) == []
    folder.config(currency="EUR")
    [(severity, message)] = problems(folder)
    assert (severity, "has no price" in message) == ("error", True)


@pytest.mark.parametrize(("name", "is_known"), [("gpt-4.1", True), ("deepseek-r1:8b", False)])
def test_only_a_hosted_model_has_a_known_price_and_context(folder, name, is_known):
    folder.config(models={"default": name})
    endpoint = folder.project().endpoints.named("default")
    assert (bool(endpoint.price), bool(endpoint.context_tokens)) == (is_known, is_known)
