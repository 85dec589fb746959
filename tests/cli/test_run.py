"""Meetings in the terminal, in real processes."""

import asyncio
import json
import os
import signal

import pytest

from tests.cli.terminal import terminal
from tests.doubles.model import Refuse, Say
from tests.support import KEY, LONG_LEASE, eventually, finish

ROLL_BACK = Say("It is down.", [("ops__roll_back", {"service": "api"})])


async def only_conversation(folder):
    [task] = (await folder.cli("list", "--json")).lines
    return task["conversations"][0]


async def test_json_gives_a_line_a_turn_and_then_the_ending(folder, model):
    folder.space(minutes=True, shared_variables={"预算": "number"})
    model.script = ["第一\u2028点"]
    done = await folder.cli("run", "duo", "Shard?", "--json", "--set", "预算=5", "--role", "Bob")
    assert (done.status, done.err) == (0, "")
    assert [line["type"] for line in done.lines] == ["message", "minutes", "ended"]
    assert done.turns == [("Bob", "第一\u2028点")]
    expected = {"reason": "completed", "truncated": False, "tokens": model.billed}
    assert expected.items() <= done.ending.items()
    assert "预算: 5" in model.requests[0].text


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["dou", "Hi"], {}, "Did you mean 'duo'?"),
        (["duo", " "], {}, "The topic is empty"),
        (["duo", "x" * 40_001], {}, "40,000 characters"),
        (["duo", "Hi", "--set", "a=1"], {}, "no variable 'a'"),
        (["duo", "Hi", "--role", "Bobb"], {}, "Did you mean 'Bob'?"),
        (["duo", "Hi"], {"GREENROOM_MODEL": ""}, "--model local"),
        (["duo", "Hi"], {"OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""}, "Set OPENAI_API_KEY"),
        (["duo", "Hi"], {"GREENROOM_LEASE_SECONDS": "soon"}, "GREENROOM_LEASE_SECONDS"),
        (["duo", "Hi"], {"OPENAI_BASE_URL": "http://127.0.0.1:PORT"}, "OPENAI_BASE_URL is"),
        (["duo", "Hi"], {"REDIS_URL": "redis://:hunter2/[x@127.0.0.1:1"}, "percent-encoded"),
        (["duo", "Hi"], {"REDIS_URL": "redis://:hunter2hunter2@127.0.0.1:1"}, "Check REDIS_URL"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
async def test_bad_input_exits_2_with_the_fix(folder, model, arguments, env, message):
    folder.space()
    folder.env |= env
    done = await folder.cli("run", *arguments, "--json")
    assert (done.status, done.out, model.requests) == (2, "", [])
    assert message in done.err
    assert "hunter2" not in done.err


async def test_a_failed_meeting_exits_1_and_resumes(folder, model):
    folder.env |= LONG_LEASE
    folder.space()
    model.script = ["First.", Refuse(401, f"Incorrect API key provided: {KEY}")]
    failed = await folder.cli("run", "duo", "Shard?", "--json")
    assert (failed.status, failed.ending["reason"], failed.ending["truncated"]) == (
        1,
        "failed",
        True,
    )
    assert KEY not in failed.out + failed.err
    resumed = await folder.cli("resume", failed.ending["conversation"][:6], "--json")
    assert (resumed.status, resumed.turns) == (0, [("Bob", "Point 3 from Bob.")])
    assert resumed.ending["tokens"] == model.billed


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
async def test_an_interrupted_meeting_is_resumed_on_the_embedded_redis(folder, model, how):
    del folder.env["REDIS_URL"]
    folder.space()
    model.script = ["First."]
    model.hold()
    running = await folder.start("run", "duo", "Shard?", "--json")
    await eventually(lambda: len(model.requests) == 2)
    running.send_signal(how)
    assert (await finish(running)).status == (130 if how == signal.SIGINT else -9)

    resumed = await folder.cli("resume", "--json")
    assert (resumed.status, resumed.ending["reason"]) == (0, "completed")
    [shown] = (await folder.cli("show", resumed.ending["conversation"], "--json")).lines
    turns = [m["content"] for m in shown["messages"] if m["origin"] == "agent"]
    assert turns == ["First.", "Point 3 from Bob."]


async def test_another_process_sees_a_meeting_and_stops_it(folder, model):
    folder.space()
    model.hold()
    running = await folder.start("run", "duo", "Shard?", "--json")
    await eventually(lambda: model.requests)
    seen = await only_conversation(folder)
    assert seen["agents"] == {"Ada": "writing", "Bob": "waiting to speak"}
    assert "Another process" in (await folder.cli("resume")).err

    await folder.cli("stop", seen["conversation"])
    done = await finish(running)
    assert (done.status, done.ending["reason"]) == (0, "stopped")
    assert [request.cancelled for request in model.requests] == [True]


async def test_with_no_keyboard_a_write_is_denied_and_no_critic_is_awaited(folder, model):
    folder.ops()
    folder.space(tools=["ops.*"], critic="human")
    model.script = [ROLL_BACK]
    running = await folder.start("run", "duo", "Help", "--json", stdin=asyncio.subprocess.PIPE)
    running.stdin.write(b"y\ny\n")
    done = await finish(running)
    assert (done.ending["reason"], folder.writes) == ("completed", [])
    assert "denied" in done.lines[0]["content"]


async def test_the_person_at_the_keyboard_replies_approves_and_revises(folder, model, db):
    folder.ops()
    folder.space(tools=["ops.*"], critic="human")
    model.script = [ROLL_BACK]
    gate = model.hold("It is **fixed**: List<String> \x1b]0;owned\x07 [red]")
    async with terminal(folder, "run", "duo", "Help") as screen:
        await screen.expect('"service": "api"')
        await screen.answer("Approve?", "y")
        await eventually(lambda: len(model.requests) == 2)
        await screen.answer("", "Mind the cache.")
        await screen.expect("kim: Mind the cache.")
        gate.set()
        await screen.answer("[r]evise", "r")
        await screen.answer("What should change?", "Shorter.")
        await screen.answer("[r]evise", "")
        await screen.expect(" tokens")
        assert await screen.process.wait() == 0

    assert len(folder.writes) == 1
    assert "Mind the cache." in model.requests[2].text
    assert "Shorter." in model.requests[3].text
    assert all(request.body["stream"] for request in model.requests)
    assert b"\x1b[1mfixed" in screen.raw
    assert "List<String>" in screen.text
    assert "[red]" in screen.text
    assert b"\x1b]0;" not in screen.raw


async def test_list_and_show_give_participants(folder):
    folder.space()
    assert "No meeting" in (await folder.cli("list")).out
    done = await folder.cli("run", "duo", "Shard [it]?", "--json")
    listed = (await folder.cli("list")).out
    assert all(text in listed for text in ("duo in terminal", "Ada (idle)", "Shard [it]?"))
    shown = (await folder.cli("show", done.ending["conversation"])).out
    assert all(text in shown for text in ("Bob (done)", "People: kim", "Point 2 from Bob."))
    assert (await folder.cli("show", "zzz")).status == 2


async def test_init_writes_a_project_that_checks_and_runs_and_overwrites_nothing(folder):
    folder.write(".env", "MINE=1\n")
    done = await folder.cli("init")
    assert "discord.com/oauth2/authorize" in done.out
    assert (folder.path / ".env").read_text() == "MINE=1\n"
    manifest = json.loads((folder.path / "slack-manifest.json").read_text())
    assert manifest["settings"]["socket_mode_enabled"]
    assert (await folder.cli("check")).out.startswith("0 errors and 0 warnings")
    assert len((await folder.cli("run", "design-review", "Shard?", "--json")).turns) == 4


async def test_check_and_serve_say_what_is_wrong(folder):
    folder.write("spaces/a.yaml", "name: a\nroles: [Staff enginer]\n")
    checked, served = await folder.cli("check"), await folder.cli("serve")
    assert checked.out.startswith("spaces/a.yaml:2: error: There is no role")
    assert "SLACK_BOT_TOKEN" in served.err
    assert (checked.status, served.status) == (2, 2)


async def test_a_typo_in_the_config_breaks_neither_a_meeting_nor_stop(folder, model):
    folder.space()
    gate = model.hold()
    model.hold()
    running = await folder.start("run", "duo", "Shard?", "--json")
    await eventually(lambda: model.requests)
    folder.write("greenroom.yaml", "aprovals: {}")
    gate.set()
    await eventually(lambda: model.requests[1:])
    await folder.cli("stop", (await only_conversation(folder))["conversation"])
    done = await finish(running)
    assert (len(done.turns), done.ending["reason"]) == (1, "stopped")
    assert done.err.count("Did you mean 'approvals'?") == 1


async def test_a_meeting_outlasts_a_suspension_and_is_resumed_from_elsewhere(folder, model, db):
    folder.space()
    gate = model.hold()
    running = await folder.start("run", "duo", "Shard?", "--json")
    await eventually(lambda: model.requests)
    conversation = (await only_conversation(folder))["conversation"]
    await folder.cli("pause", conversation)
    gate.set()
    await running.stdout.readline()
    running.send_signal(signal.SIGSTOP)
    await eventually(lambda: not db.keys("*:lease:*"))
    running.send_signal(signal.SIGCONT)
    assert (await folder.cli("resume", conversation)).status == 0
    assert (await finish(running)).ending["reason"] == "completed"
    assert model.speakers == ["Ada", "Bob"]


async def test_resume_keeps_the_model_that_was_chosen(folder, model):
    folder.space()
    model.script = [Refuse(401)]
    await folder.cli("run", "duo", "Shard?", "--model", "chosen")
    await folder.cli("resume")
    assert [request.body["model"] for request in model.requests] == ["chosen"] * 3


@pytest.mark.parametrize("flags", [[], ["--json"]])
async def test_a_closed_pipe_stops_the_meeting(folder, flags):
    folder.space(rounds=500)
    reader, writer = os.pipe()
    os.close(reader)
    running = await folder.start("run", "duo", "Shard?", *flags, stdout=writer)
    os.close(writer)
    assert b"Traceback" not in await running.stderr.read()
    assert (await only_conversation(folder))["status"] == "stopped"
