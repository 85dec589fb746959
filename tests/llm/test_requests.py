"""What a model's entry sends."""

import base64
import json
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.llm.client import Models
from bot.llm.connections import http_client
from bot.llm.messages import Image, UserMessage
from bot.llm.model import ModelRequest
from bot.project import Project
from tests.data.parts import traces
from tests.doubles.model import Refuse, Say
from tests.llm.conftest import notices, on_each_api, turns
from tests.support import KEY, Folder, role
from tests.tools.samples import picture


@pytest.mark.parametrize(
    ("provider", "expected"),
    [
        ("deepseek", {"reasoning_effort": "high", "seed": 7, "top_p": 0.5}),
        ("openai", {"reasoning": {"effort": "high"}, "store": False, "top_p": 0.5}),
        ("anthropic", {"output_config": {"effort": "high"}}),
    ],
)
async def test_an_entrys_settings_reach_the_server(
    folder, model, use, meet, driver, db, provider, expected
):
    driver.project.environment["TEAM_TOKEN"] = folder.env["TEAM_TOKEN"] = "team-secret-123"
    headers, extra = {"X-Team": "is ${TEAM_TOKEN}"}, {"metadata": {"user_id": "ops"}}
    use(provider, reasoning_effort="high", top_p=0.5, seed=7, headers=headers, extra_body=extra)
    model.script = ["We are team-secret-123."]
    await meet()
    body = model.requests[0].body
    if "reasoning" in body:
        body["reasoning"] = {"effort": body["reasoning"]["effort"]}
    assert body.items() >= (expected | extra).items()
    assert (model.requests[0].headers["x-team"], model.requests[0].key) == (
        "is team-secret-123",
        KEY,
    )
    assert traces(db, "team-secret-123") == []


async def test_openai_is_asked_to_store_nothing_on_chat_too(model, use, meet):
    use("openai-old")
    await meet()
    assert (model.requests[0].api, model.requests[0].body["store"]) == ("chat", False)


@on_each_api
async def test_a_refused_temperature_is_left_out_with_one_warning(
    folder, model, use, meet, provider
):
    use(provider, {"refuses": ("temperature",)})
    folder.space(roles=[role(name, temperature=0.2) for name in ("Ada", "Bob")], rounds=2)
    log = await meet()
    assert log.state.ending.reason == "completed"
    assert len(model.refused) <= 1
    assert notices(log) == [
        f"The model '{model.dialect.model}' does not take this 'temperature', so it is left out."
    ]


async def test_azures_address_keeps_its_query(model, use, meet):
    use("azure", base_url=f"{model.url}/chat/completions?api-version=2026-04-01")
    assert (await meet()).state.ending.reason == "completed"
    request = model.requests[0]
    assert (request.query, request.headers["api-key"]) == ({"api-version": "2026-04-01"}, KEY)


@on_each_api
async def test_an_image_reaches_the_model(folder, model, use, provider):
    use(provider)
    png = picture((8, 8))
    models, question = Models(), UserMessage("What is this?", (Image(png, "image/png"),))
    await models.complete(
        folder.project().endpoints.named("default"), ModelRequest(messages=[question], cap=500)
    )
    await models.close()
    assert base64.b64encode(png).decode() in json.dumps(model.requests[0].body)


async def test_a_model_with_a_smaller_cap_than_our_default_works(model, meet):
    too_large = Refuse(400, "max_tokens is too large. This model supports at most 4096.")
    model.reply = lambda request: too_large if request.cap > 4096 else "Fine."
    assert turns(await meet()) == ["Fine.", "Fine."]
    assert [request.cap for request in model.requests] == [16_000, 8000, 4000, 4000]


async def test_a_server_that_ignores_tool_choice_gets_no_tools(folder, model, meet, no_backoff):
    folder.space(roles=[role("Ada", capabilities=["planner"])])
    model.reply = lambda request: (
        Say(calls=[("write_checklist", {"steps": [str(len(model.requests))]})])
        if request.tools
        else "Done."
    )
    assert turns(await meet()) == ["Done."]
    assert model.requests[-2].body["tool_choice"] == "none"
    assert "no more tools" in model.requests[-1].text


def endpoint_for(tmp_path, **environment):
    project = Project({"GREENROOM_CONFIG": str(tmp_path), **environment})
    endpoint = project.endpoints.named("default")
    return Models().dialect(endpoint).api, endpoint.base_url, endpoint.key


@pytest.mark.parametrize(
    ("name", "more", "expected"),
    [
        ("claude-sonnet-5-5", {}, ("messages", "https://api.anthropic.com/v1", "a")),
        ("gpt-6.2-sol", {}, ("responses", "https://api.openai.com/v1", "o")),
        ("gpt-4.1", {}, ("chat", "https://api.openai.com/v1", "o")),
        ("claude-opus-5", {"ANTHROPIC_BASE_URL": "http://gw/"}, ("messages", "http://gw/v1", "a")),
        ("claude-opus-5", {"OPENAI_BASE_URL": "http://gw/v1"}, ("messages", "http://gw/v1", "o")),
    ],
)
def test_a_name_and_a_key_are_enough(tmp_path, name, more, expected):
    keys = {"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a"}
    assert endpoint_for(tmp_path, GREENROOM_MODEL=name, **keys, **more) == expected


async def test_the_chat_path_imports_no_other_sdk(folder):
    folder.space()
    script = (
        "import atexit, sys; from adapters.cli.main import main; "
        "atexit.register(lambda: print({'anthropic', 'pydantic_ai'} & set(sys.modules))); main()"
    )
    done = await folder.cli("run", "duo", "Shard?", command=(sys.executable, "-c", script))
    assert (done.status, done.out.splitlines()[-1]) == (0, "set()")


@pytest.mark.parametrize(
    ("entry", "keys", "sent"),
    [
        ({"name": "claude-sonnet-5-5"}, "oa", "o"),
        ({"name": "claude-sonnet-5-5"}, "a", "a"),
        ({"name": "claude-sonnet-5-5", "api": "messages"}, "oa", "a"),
        ({"name": "glm-5", "api": "messages"}, "oa", "o"),
        ({"name": "glm-5"}, "a", ""),
    ],
)
def test_anthropics_key_goes_to_a_gateway_only_for_claude(tmp_path, entry, keys, sent):
    names = {"o": "OPENAI_API_KEY", "a": "ANTHROPIC_API_KEY"}
    folder = Folder(tmp_path, {names[key]: key for key in keys})
    folder.config(models={"default": {"base_url": "http://localhost:1/v1", **entry}})
    assert folder.project().endpoints.named("default").key == sent


@pytest.mark.parametrize(
    ("no_proxy", "is_local", "proxied"),
    [("", False, True), ("127.0.0.1", False, False), ("", True, False)],
)
async def test_calls_go_through_the_proxy_but_for_our_own_local_model(
    monkeypatch, no_proxy, is_local, proxied
):
    def server(name):
        async def answer(_):
            return web.Response(text=name)

        return RawTestServer(answer)

    async with server("proxy") as proxy, server("model") as direct:
        monkeypatch.setenv("http_proxy", str(proxy.make_url("")))
        monkeypatch.setenv("no_proxy", no_proxy)
        async with http_client(is_local=is_local) as client:
            assert (await client.get(str(direct.make_url("/")))).text == (
                "proxy" if proxied else "model"
            )
