"""The main job, in every provider's dialect."""

import asyncio
import json
import re

import pytest
from ruamel.yaml import YAML

from bot.app import App
from bot.meeting import commands as c
from bot.meeting.waits import phase
from bot.transcripts import as_greenroom, as_markdown, as_openai
from tests.chat.team import Team
from tests.data.parts import APPROVE, AT_THE_KEYBOARD, ORDER, open_shop
from tests.doubles.model import DIALECTS, THOUGHT, Model, Refuse, Say
from tests.doubles.slack import Slack
from tests.llm.conftest import on_each_api, turns
from tests.support import KEY, role
from tests.test_docs import ROOT
from tests.worker.conftest import KIM

CHECKLIST = ("write_checklist", {"steps": ["Count", "Order"]})
BOTH = Say("We are out of it.", [CHECKLIST, *ORDER.calls])

# What a server must get back with the calls that it made.
SENDS_STATE = {name for name, d in DIALECTS.items() if d.thinks} - {
    *("gemini-old", "mistral-reasoning", "think-tags")
}

MANUAL = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL)
ENTRIES = YAML(typ="safe").load(MANUAL[1])["models"]


@pytest.fixture
def shop(folder, convene):
    open_shop(folder)
    ada = role("Ada", tools=["shop.order"], capabilities=["planner"])
    folder.space(roles=[ada, role("Bob")], rounds=2, minutes=True)


async def after_a_restart(folder, conversation, *commands, on_text=None):
    """With nothing but what Redis holds."""
    async with App(folder.project()).open() as app:
        log = await app.store.log(conversation)
        for command in commands:
            await log.submit(command)
        await app.driver.drive(log, on_text)
        return log


@pytest.mark.parametrize("is_streamed", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("provider", DIALECTS)
async def test_an_approved_write_is_held_across_a_restart(
    folder, model, shop, use, meet, provider, is_streamed
):
    use(provider)
    shown = []
    on_text = (lambda _, text: shown.append(text)) if is_streamed else None
    model.script = [BOTH, "It is ordered."]
    waiting = await meet(on_text)
    assert (phase(waiting.state), folder.writes) == ("approval", [])

    reply = c.Reply(KIM, "Go ahead.")
    log = await after_a_restart(
        folder, waiting.id, reply, c.Respond("approve", 1, AT_THE_KEYBOARD), on_text=on_text
    )

    assert (log.state.ending.reason, folder.writes) == ("completed", ["paper"])
    assert [use.end.outcome for use in log.state.executions] == ["ok", "ok"]
    assert (turns(log)[0], len(turns(log))) == ("It is ordered.", 4)
    assert log.state.spend.tokens == model.billed
    assert bool(shown) == is_streamed
    assert ("signed-" in json.dumps(model.requests[1].body)) == (provider in SENDS_STATE)
    others = [request.body for request in model.requests if request.speaker != "Ada"]
    seen = str([shown, others, as_markdown(log), *as_greenroom(log, True), *as_openai(log, True)])
    assert THOUGHT not in seen
    assert "signed-" not in seen


@pytest.mark.parametrize("provider", ENTRIES)
async def test_each_entry_in_the_manual_makes_an_approved_write(
    folder, model, shop, use, meet, driver, provider
):
    entry = ENTRIES[provider] | {"base_url": model.url}
    variable = entry.get("api_key_env", "OPENAI_API_KEY")
    folder.env[variable] = driver.project.environment[variable] = KEY
    use(provider, **entry)
    model.script = [ORDER]
    log = await after_a_restart(folder, (await meet()).id, APPROVE)
    assert (log.state.ending.reason, folder.writes) == ("completed", ["paper"])


@on_each_api
async def test_provider_state_survives_a_killed_process(folder, model, use, provider):
    async with Slack() as chat:
        team = Team(chat, folder)
        open_shop(folder)
        use(provider)
        model.script = [ORDER]
        process = await team.spawn()
        thread = await team.mention("Supplies?")
        card = await team.card(thread, "Approve")
        await team.kill(process)
        await team.serve()
        await chat.click(team.kim, card, "Approve")
        await team.ended(thread)
        await team.close()
    assert folder.writes == ["paper"]
    assert "signed-" in json.dumps(model.requests[1].body)


@on_each_api
async def test_an_edited_write_goes_back_with_its_new_arguments(
    folder, model, shop, use, meet, provider
):
    use(provider)
    model.script = [ORDER]
    edit = c.Respond("amend", 0, AT_THE_KEYBOARD, {"arguments": '{"item": "ink"}'})
    log = await after_a_restart(
        folder, (await meet()).id, edit, c.Respond("approve", 1, AT_THE_KEYBOARD)
    )
    assert (log.state.ending.reason, folder.writes, model.refused) == ("completed", ["ink"], [])
    sent = json.dumps(model.requests[1].body)
    assert ("signed-" in sent, "ink" in sent, "paper" in sent) == (True, True, False)


@on_each_api
@pytest.mark.parametrize("second", ["gemini", "kimi", "mistral", "azure", "bedrock-claude"])
async def test_another_model_takes_over_a_turn_without_the_first_ones_state(
    folder, model, shop, use, meet, provider, second
):
    use(provider)
    model.script = [ORDER, Refuse(402)]
    async with Model(DIALECTS[second]) as spare:
        default = {"name": model.dialect.model, "fallback": "spare"}
        entry = {"name": spare.dialect.model, "base_url": spare.url}
        folder.config(models={"default": default, "spare": entry})
        log = await after_a_restart(folder, (await meet()).id, APPROVE)
    assert (log.state.ending.reason, folder.writes) == ("completed", ["paper"])
    assert "Ordered paper." in spare.requests[0].text
    assert THOUGHT not in json.dumps(spare.requests[0].body)


@pytest.mark.parametrize("provider", ["azure", "llamacpp-alternating", "openai-responses-only"])
async def test_what_a_refusal_taught_is_remembered(folder, model, shop, use, meet, provider):
    use(provider)
    folder.space(roles=[role(name, capabilities=["planner"]) for name in ("Ada", "Bob")])
    await meet()
    refusals = len(model.refused)
    await asyncio.gather(meet(), meet())
    assert len(model.refused) == refusals


async def test_a_gateway_with_chat_alone_serves_any_name(model, use, meet):
    for provider in ("anthropic", "openai"):
        use(provider, {"apis": ("chat",), "tools_elsewhere": False})
        assert (await meet()).state.ending.reason == "completed"
    assert {request.api for request in model.requests} == {"chat"}


async def test_a_chosen_api_is_kept_and_the_failure_names_the_right_one(model, shop, use, meet):
    use("openai", api="chat")
    assert "Set 'api: responses'" in (await meet()).state.ending.detail
    assert model.requests == []
