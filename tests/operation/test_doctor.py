import asyncio
import signal
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from aiohttp import web

from adapters.cli.handlers import doctor
from bot.app.doctor import storage
from bot.app.doctor.examination import examine
from tests.chat.team import Team
from tests.doubles.discord import Discord
from tests.doubles.model import DIALECTS, Refuse, Say
from tests.doubles.slack import Slack
from tests.knowledge.graphs import GraphModel
from tests.operation.parts import on_slack
from tests.redis_faults import servers
from tests.support import KEY, PATIENCE, free_port
from tests.worker.conftest import KIM


async def findings(folder, seconds=PATIENCE):
    """By check. Of one that is there twice, the later."""
    found = await examine(project := folder.project(), KIM, doctor._chat_checks(project), seconds)
    assert all(each.fix for each in found if each.status != "ok")
    return {each.check: each for each in found}


def having(status, found):
    return {name: f"{f.found} {f.fix}" for name, f in found.items() if f.status == status}


@asynccontextmanager
async def answering(handler):
    """A server that gives every request to this handler. Yields its address."""
    runner = web.ServerRunner(web.Server(handler, handler_cancellation=True), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    await runner.cleanup()


def uses_its_tool(request):
    return (
        "Healthy." if request.messages[-1]["role"] == "tool" else Say(calls=[("read_status", {})])
    )


async def test_a_sound_project_passes_and_nothing_is_posted_or_written(folder, model):
    model.reply = uses_its_tool
    del folder.env["REDIS_URL"]
    async with Slack() as slack, Discord() as discord:
        teams = Team(slack, folder), Team(discord, folder)
        folder.ops()
        folder.config(admins=[team.id(team.kim) for team in teams])
        folder.config(channels={team.id(team.chat.channel): "duo" for team in teams})
        done = await folder.cli("doctor", "--json", "--timeout", str(PATIENCE))
        assert [(chat.messages, chat.violations) for chat in (slack, discord)] == [([], [])] * 2
    *checks, summary = done.lines
    assert {line["check"] for line in checks} == {
        *("Files", "Redis version", "Redis access", "Redis persistence", "Redis eviction"),
        *("Slack events", "Slack bot token", "Slack app token", "Slack scopes"),
        *("Discord token", "Discord intents", "Discord server Team"),
        *(f"Channel slack:{slack.channel}", f"Channel discord:{discord.channel}"),
        *("Model default", "MCP server ops"),
    }
    assert summary == {"type": "summary", "ok": 16, "warning": 0, "failed": 0}
    assert (done.status, done.err, folder.writes) == (0, "", [])


async def test_every_failure_is_told_with_its_fix_and_without_its_secret(folder):
    async def quote_the_key(request):
        message = f"\x1b[2J{request.headers['Authorization']} is wrong"
        return web.json_response({"error": {"message": message}}, status=401)

    async with Slack() as slack, Discord() as discord, answering(quote_the_key) as url:
        secrets = {
            **dict.fromkeys(
                ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN"], "hunter2-chat"
            ),
            "REDIS_URL": f"redis://:hunter2-redis@127.0.0.1:{free_port()}",
            "OPENAI_API_KEY": "hunter2-model",
            "OPS_TOKEN": "hunter2-ops",
        }
        folder.env |= slack.env | discord.env | secrets | {"OPENAI_BASE_URL": url}
        dies = "import os; raise SystemExit(os.environ['TOKEN'])"
        folder.ops(args=["-c", dies], env={"TOKEN": "${OPS_TOKEN}"})
        folder.config(admins=["slack:U012AB3CD"])
        folder.space(mode="brawl")
        done = await folder.cli("doctor", "--timeout", str(PATIENCE))
    failed = [line[9:].partition(":")[0] for line in done.out.splitlines() if line[:6] == "failed"]
    assert failed == [
        *("Files", "Redis", "Slack bot token", "Slack app token", "Discord"),
        *("Model default", "MCP server ops"),
    ]
    assert (done.status, done.err, done.out.count("Fix: ")) == (1, "", len(failed))
    assert ("hunter2" in done.out, "\x1b" in done.out, done.out.count("[secret]")) == (
        False,
        False,
        2,
    )


async def test_services_that_never_answer_are_given_up_on(folder, own_redis):
    async with answering(lambda _: asyncio.Event().wait()) as url:
        folder.env |= {"SLACK_API_URL": url, "DISCORD_API_URL": url, "OPENAI_BASE_URL": url}
        folder.env |= {"SLACK_BOT_TOKEN": "b", "SLACK_APP_TOKEN": "a", "DISCORD_TOKEN": "d"}
        silent = {"command": sys.executable, "args": ["-c", "import time; time.sleep(600)"]}
        folder.config(mcp_servers={"near": silent, "far": {"url": url}})
        own_redis.process.send_signal(signal.SIGSTOP)
        done = await folder.cli("doctor", "--json", "--timeout", "2")
    silent = [line["check"] for line in done.lines if line.get("found") == "No answer came in 2 s."]
    assert silent == [
        *("Redis", "Slack bot token", "Slack app token", "Discord"),
        *("Model default", "MCP server near", "MCP server far"),
    ]
    assert (done.status, done.err) == (1, "")


async def test_a_freeze_is_a_warning(folder):
    await folder.cli("freeze")
    assert "freeze --lift" in having("warning", await findings(folder))["Writes"]


async def test_a_sentinel_s_plain_address_is_told_its_form(folder):
    folder.env["REDIS_URL"] = (await servers.Server.start(folder, "--sentinel")).url
    assert "redis+sentinel://" in having("failed", await findings(folder))["Redis"]


async def test_a_broken_config_hides_nothing_else(folder):
    folder.write("greenroom.yaml", "modles: {}")
    done = await folder.cli("doctor", "--json")
    statuses = {line["check"]: line["status"] for line in done.lines[:-1]}
    assert [statuses[c] for c in ("Files", "Redis access", "Model default")] == [
        "failed",
        "ok",
        "ok",
    ]


# The platforms


async def test_a_channel_that_greenroom_is_not_in_fails(team, chat):
    left, unknown = (
        chat.add_channel("left"),
        {"slack": "C0000NOWHERE", "discord": "1" * 18}[chat.name],
    )
    await chat.remove_app(left)
    await chat.remove_app(quiet := chat.add_channel("quiet"))
    team.folder.env |= {"GREENROOM_HTTP_PORT": "1", "GREENROOM_WEBHOOK_TOKEN": "t" * 16}
    team.folder.config(
        channels={team.id(chat.channel): "duo", team.id(left): "duo"},
        alerts={"routes": [{"channel": team.id(unknown)}]},
        schedules={
            "daily": {"channel": team.id(quiet), "space": "duo", "topic": "?", "cron": "@daily"}
        },
    )
    failed = having("failed", await findings(team.folder))
    assert set(failed) == {f"Channel {team.id(each)}" for each in (left, unknown, quiet)}


@on_slack
async def test_each_missing_scope_and_setting_is_named(team, chat):
    chat.scopes -= {"files:write", "commands"}
    del team.folder.env["SLACK_APP_TOKEN"]
    team.folder.config(alerts={"routes": [{"channel": f"discord:{'1' * 18}"}]})
    found = await findings(team.folder)
    failed = having("failed", found)
    assert "commands (to offer /greenroom), files:write" in failed.pop("Slack scopes")
    assert "Set SLACK_APP_TOKEN" in failed.pop("Slack events")
    assert "GREENROOM_WEBHOOK_TOKEN" in failed.pop("Alerts")
    assert (failed, list(having("warning", found))) == ({}, ["Chat", "Admins"])


async def test_the_intent_and_permissions_are_named_and_optional_ones_only_warn(folder):
    async with Discord(content_intent=False) as chat:
        team, other = Team(chat, folder), chat.add_channel("other")
        folder.config(channels={team.id(chat.channel): "duo", team.id(other): "duo"})
        chat.deny("manage_webhooks")
        chat.deny("create_public_threads", other)
        found = await findings(folder)
    failed = having("failed", found)
    assert "Message Content Intent" in failed["Discord intents"]
    assert "lacks Create Public Threads" in failed[f"Channel {team.id(other)}"]
    assert set(having("warning", found)) == {
        "Admins",
        "Discord server Team",
        f"Channel {team.id(chat.channel)}",
    }


async def test_it_warns_of_no_admins_and_of_a_platform_that_no_listed_workspace_is_on(folder):
    async with Slack() as chat:
        Team(chat, folder)
        folder.config(access={"workspaces": ["discord:80351110224678912"]})
        warnings = having("warning", await findings(folder))
    assert "under 'admins'" in warnings["Admins"]
    assert "access: workspaces" in warnings["Access"]


# Redis


@pytest.mark.parametrize(
    ("command", "check", "status", "fix"),
    [
        ("CONFIG SET appendonly no", "Redis persistence", "failed", "appendonly yes"),
        ("CONFIG SET appendfsync everysec", "Redis persistence", "warning", "appendfsync always"),
        ("CONFIG SET maxmemory-policy allkeys-lru", "Redis eviction", "failed", "noeviction"),
        ("CONFIG SET maxmemory 1", "Redis access", "failed", "memory"),
        ("CONFIG SET requirepass other", "Redis", "failed", "password"),
        ("ACL SETUSER default -config", "Redis persistence", "warning", "provider"),
        ("ACL SETUSER default -@scripting", "Redis access", "failed", "scripts"),
        ("ACL SETUSER default -info", "Redis", "failed", "+@all -@admin"),
    ],
)
async def test_a_redis_that_is_set_up_badly(folder, own_redis, command, check, status, fix):
    own_redis.client.execute_command(*command.split())
    found = await findings(folder)
    [wrong] = [f for f in found.values() if f.check.startswith("Redis") and f.status != "ok"]
    assert (wrong.check, wrong.status, fix in wrong.fix) == (check, status, True)


async def test_a_redis_that_is_too_old_fails(folder, monkeypatch):
    monkeypatch.setattr(storage, "OLDEST", 99)
    assert "Use 99.0 or later" in having("failed", await findings(folder))["Redis version"]


# Models and tools


@pytest.mark.parametrize(
    ("keys", "name", "status"),
    [([KEY], "test-model", "ok"), ([KEY, "none"], "test-model", "failed"), ([KEY], "x", "failed")],
    ids=["listed", "listed for anyone", "not listed"],
)
async def test_a_model_is_called_only_if_the_list_proves_nothing(folder, keys, name, status):
    async def only_lists(request):
        if request.headers["Authorization"].removeprefix("Bearer ") not in keys:
            return web.Response(status=401)
        listing = web.json_response({"data": [{"id": name}]})
        return listing if request.path == "/models" else web.Response(status=402)

    async with answering(only_lists) as url:
        folder.env["OPENAI_BASE_URL"] = url
        found = (await findings(folder))["Model default"]
    assert (found.status, "HTTP 402" in found.found) == (status, status == "failed")


async def test_each_model_is_checked(folder, model):
    folder.config(models={"gone": "gone", "keyless": {"name": "k", "api_key_env": "OTHER_KEY"}})
    answer = model.reply
    model.reply = lambda request: (
        Refuse(404) if request.body["model"] == "gone" else answer(request)
    )
    found = await findings(folder)
    assert f"for {model.billed} tokens" in found["Model default"].found
    assert "Check the model's name" in found["Model gone"].fix
    assert "Set OTHER_KEY" in having("failed", found)["Model keyless"]


@pytest.mark.parametrize(
    ("provider", "api"), [("gemini", "chat"), ("azure", "responses"), ("anthropic", "messages")]
)
async def test_a_model_whose_roles_have_tools_makes_a_round_trip(folder, model, provider, api):
    model.dialect, model.reply = replace(DIALECTS[provider], thinks=6000), uses_its_tool
    folder.config(
        models={"default": {"name": model.dialect.model, "fallback": "b"}, "b": "b", "c": "c"}
    )
    folder.space(tools=["code_executor"])
    found = await findings(folder)
    assert f"used a tool with 'api: {api}'" in found["Model default"].found
    assert ["used a tool" in found[f"Model {name}"].found for name in "bc"] == [True, False]
    assert any("signed-" in str(request.body) for request in model.requests)


@pytest.mark.parametrize(
    ("provider", "entry", "reply", "cure"),
    [
        ("plain", {}, "I can't call tools.", "--tool-call-parser"),
        ("plain", {}, Refuse(400, "This model does not support tools"), "--jinja"),
        ("plain", {"reply_tokens": 500}, Say("Late.", thinks=600), "'reply_tokens'"),
        ("openai", {"api": "chat"}, "", "'api: responses'"),
        ("plain", {"name": "local"}, "", "'local:3b'"),
    ],
)
async def test_a_model_that_cannot_use_tools_fails_with_the_cure(
    folder, model, provider, entry, reply, cure
):
    model.dialect, model.reply = DIALECTS[provider], lambda _: reply
    folder.config(models={"default": entry})
    folder.space(tools=["code_executor"])
    assert cure in having("failed", await findings(folder))["Model default"]


async def test_the_call_counts_against_the_caps(folder, model):
    folder.config(caps={"deployment": {"day": {"tokens": 120}}, "on_call_share": 0})
    statuses = [(await findings(folder))["Model default"].status for _ in range(2)]
    assert (statuses, len(model.requests)) == (["ok", "warning"], 1)


async def test_no_call_is_made_that_could_not_be_counted(folder, model):
    folder.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}"
    assert ((await findings(folder))["Model default"].status, model.requests) == ("warning", [])


async def test_a_tool_that_the_server_does_not_have_is_named(folder):
    folder.ops()
    folder.space(tools=["ops.rollback"])
    failed = having("failed", await findings(folder))
    assert "the space 'duo' names. Did you mean 'ops.roll_back'?" in failed["MCP server ops"]


async def test_python_tools_are_imported_and_not_called(folder, model):
    model.reply = uses_its_tool
    folder.write("market.py", "print('Loading')\ndef price(item: str) -> int: raise SystemExit")
    folder.write("broken.py", "import nowhere")
    when = "!has(tool.arguments.force)"
    folder.config(
        python_tools={
            "sound": {"functions": "market:price", "read_only": "price"},
            "misspelt": {"functions": "market:price", "read_only": "prise"},
            "broken": {"functions": "broken:price"},
            "renamed": {"functions": "market:price", "read_only": {"tool": "price", "when": when}},
        }
    )
    done = await folder.cli("doctor", "--json", "--timeout", str(PATIENCE))
    failed = {x["check"]: (x["found"], x["fix"]) for x in done.lines if x.get("status") == "failed"}
    assert "no argument 'force'" in failed.pop("Python tools renamed")[0]
    assert failed.keys() == {"Python tools misspelt", "Python tools broken"}
    assert failed["Python tools misspelt"][1] == "Did you mean 'misspelt.price'?"
    found, fix = failed["Python tools broken"]
    assert (found.endswith("No module named 'nowhere'."), fix.startswith("Fix it")) == (True, True)


async def test_a_module_that_hangs_is_given_up_on(folder):
    folder.write("slow.py", "import time; time.sleep(600)")
    folder.config(python_tools={"slow": {"functions": "slow:price"}})
    done = await folder.cli("doctor", "--json", "--timeout", "1")
    assert (done.lines[-2]["found"], done.status) == ("No answer came in 1 s.", 1)


async def test_a_graph_s_embedding_model_is_asked_for_a_vector(folder):
    async with GraphModel() as server:
        base = {"type": "graphrag", "embedding_model": "vectors", "python": sys.executable}
        folder.config(
            models={"vectors": {"name": "embedder", "base_url": server.embedding_url}},
            knowledge_bases={"plans": base, "lost": base | {"python": "nowhere"}, "plain": "bm25"},
        )
        found = await findings(folder)
    assert (server.embedded, list(having("failed", found))) == ([["OK"]], ["Knowledge base lost"])
    assert {"Model vectors", "Knowledge base plans"} <= having("ok", found).keys()


@pytest.mark.parametrize(
    ("key", "name", "status"),
    [
        (KEY, "gpt-image-2.6-flare", "ok"),
        (KEY, "other", "warning"),
        ("other", "gpt-image-2.6-flare", "failed"),
    ],
)
async def test_the_image_model_is_checked_with_no_picture(folder, key, name, status):
    async def only_lists(request):
        assert request.path == "/models"
        known = request.headers["Authorization"] == f"Bearer {key}"
        return web.json_response({"data": [{"id": name}]}, status=200 if known else 401)

    async with answering(only_lists) as url:
        folder.env["OPENAI_BASE_URL"] = url
        folder.config(models={"default": name})
        folder.space(tools=["image_generator"])
        assert (await findings(folder))["Image model"].status == status
